package schemas

import "cmp"

// The keys of a transform message, as bits of container.seen.
const (
	entityBit = iota
	ownerEpochBit
	posBit
	rotBit
	scaleBit
	velBit
	timeBit
	teleportBit
	entitiesBit
)

// The scan functions report false for all but the usual forms: known keys, once each, with values
// of the right type. The libraries then read the payload, and word the refusal if there is one.

func scanInput(payload []byte) (in Input, ok bool) {
	s := newScanner(payload)
	for fields := s.open(cborMap); s.more(&fields); {
		switch string(s.key()) {
		case "seq":
			in.Seq, in.HasSeq = s.once(&fields, 0).whole(), true
		case "tick":
			in.Tick, in.HasTick = s.once(&fields, 1).whole(), true
		case "move":
			s.once(&fields, 2).numbers(in.Move[:])
		case "yaw":
			in.Yaw, in.HasYaw = s.once(&fields, 3).number(), true
		case "jump":
			in.Jump = s.once(&fields, 4).boolean()
		case "hold":
			in.Hold = s.once(&fields, 5).whole()
		default:
			return in, false
		}
	}
	return in, s.finished()
}

func scanDrives(payload []byte, drives []Drive) ([]Drive, bool) {
	s := newScanner(payload)
	outer := Drive{Entity: formerID(drives)}
	fields := s.open(cborMap)
	for s.more(&fields) {
		if key := s.key(); string(key) == "entities" {
			drives = s.once(&fields, entitiesBit).driveList(drives)
		} else {
			s.driveField(&fields, key, &outer)
		}
	}
	if !fields.has(entitiesBit) {
		return append(drives, outer), fields.has(entityBit) && s.finished()
	}
	for i := range drives {
		drives[i].Time = cmp.Or(drives[i].Time, outer.Time)
	}
	return drives, fields.seen&^(1<<entitiesBit|1<<timeBit) == 0 && s.finished()
}

// formerID is the id that the next drive's place held last time, and probably will again.
func formerID(drives []Drive) string {
	if len(drives) == cap(drives) {
		return ""
	}
	return drives[:len(drives)+1][len(drives)].Entity
}

func (s *scanner) driveList(drives []Drive) []Drive {
	for items := s.open(cborList); s.more(&items); {
		drive := Drive{Entity: formerID(drives)}
		fields := s.open(cborMap)
		for s.more(&fields) {
			s.driveField(&fields, s.key(), &drive)
		}
		s.require(fields.has(entityBit))
		drives = append(drives, drive)
	}
	return drives
}

func (s *scanner) driveField(fields *container, key []byte, d *Drive) {
	switch string(key) {
	case "entity":
		if id := s.once(fields, entityBit).text(); string(id) != d.Entity {
			d.Entity = string(id)
		}
	case "owner_epoch":
		d.OwnerEpoch, d.HasOwnerEpoch = s.once(fields, ownerEpochBit).whole(), true
	case "pos":
		d.HasPos = s.once(fields, posBit).numbers(d.Pos[:])
	case "rot":
		d.HasRot = s.once(fields, rotBit).numbers(d.Rot[:])
	case "scale":
		d.HasScale = s.once(fields, scaleBit).numbers(d.Scale[:])
	case "vel":
		d.HasVel = s.once(fields, velBit).numbers(d.Vel[:])
	case "time":
		d.Time = s.once(fields, timeBit).number()
	case "teleport":
		d.Teleport = s.once(fields, teleportBit).boolean()
	default:
		s.require(false)
	}
}

func scanVoice(payload []byte) (voice Voice, ok bool) {
	s := newScanner(payload)
	for fields := s.open(cborMap); s.more(&fields); {
		switch string(s.key()) {
		case "seq":
			voice.Seq = s.once(&fields, 0).whole()
		case "time":
			voice.Time = s.once(&fields, 1).number()
		case "frame":
			voice.Frame = s.once(&fields, 2).bytes()
		default:
			return voice, false
		}
	}
	return voice, s.finished()
}

// AppendInput appends the message for an input, without allocating if buf has room.
func AppendInput(buf []byte, in Input, encoding Encoding) []byte {
	w := writer{buf: buf, json: encoding == JSON}
	fields := w.openMap()
	if in.HasSeq {
		w = w.key(&fields, "seq").number(float64(in.Seq))
	}
	if in.HasTick {
		w = w.key(&fields, "tick").number(float64(in.Tick))
	}
	if in.Move != [2]float64{} {
		w = w.key(&fields, "move").numbers(in.Move[:])
	}
	if in.HasYaw {
		w = w.key(&fields, "yaw").number(in.Yaw)
	}
	if in.Jump {
		w = w.key(&fields, "jump").yes()
	}
	if in.Hold > 1 {
		w = w.key(&fields, "hold").number(float64(in.Hold))
	}
	return w.closeMap(fields).buf
}

// AppendDrives appends one message for the drives, without allocating if buf has room.
func AppendDrives(buf []byte, drives []Drive, encoding Encoding) []byte {
	w := writer{buf: buf, json: encoding == JSON}
	if len(drives) == 1 {
		return w.drive(&drives[0], 0).buf
	}
	fields := w.openMap()
	time := sharedTime(drives)
	if time != 0 {
		w = w.key(&fields, "time").number(time)
	}
	w = w.key(&fields, "entities").openList(len(drives))
	for i := range drives {
		w = w.item(i).drive(&drives[i], time)
	}
	return w.closeList().closeMap(fields).buf
}

// sharedTime is the time that all of the drives have, or 0.
func sharedTime(drives []Drive) (time float64) {
	for i := range drives {
		if time = drives[i].Time; time != drives[0].Time {
			return 0
		}
	}
	return time
}

func (w writer) drive(d *Drive, sharedTime float64) writer {
	fields := w.openMap()
	w = w.key(&fields, "entity").text(d.Entity)
	if d.HasOwnerEpoch {
		w = w.key(&fields, "owner_epoch").number(float64(d.OwnerEpoch))
	}
	if d.HasPos {
		w = w.key(&fields, "pos").numbers(d.Pos[:])
	}
	if d.HasRot {
		w = w.key(&fields, "rot").numbers(d.Rot[:])
	}
	if d.HasScale {
		w = w.key(&fields, "scale").numbers(d.Scale[:])
	}
	if d.HasVel {
		w = w.key(&fields, "vel").numbers(d.Vel[:])
	}
	if d.Time != sharedTime {
		w = w.key(&fields, "time").number(d.Time)
	}
	if d.Teleport {
		w = w.key(&fields, "teleport").yes()
	}
	return w.closeMap(fields)
}
