package schemas

import (
	"cmp"

	"github.com/hiroba/hiroba/schemas/pen"
)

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
	p := pen.Pen{Bytes: buf, JSON: encoding == JSON}
	fields := p.OpenMap()
	if in.HasSeq {
		p.Key(&fields, "seq").Number(float64(in.Seq))
	}
	if in.HasTick {
		p.Key(&fields, "tick").Number(float64(in.Tick))
	}
	if in.Move != [2]float64{} {
		p.Key(&fields, "move").Numbers(in.Move[:])
	}
	if in.HasYaw {
		p.Key(&fields, "yaw").Number(in.Yaw)
	}
	if in.Jump {
		p.Key(&fields, "jump").Bool(true)
	}
	if in.Hold > 1 {
		p.Key(&fields, "hold").Number(float64(in.Hold))
	}
	p.CloseMap(fields)
	return p.Bytes
}

// AppendDrives appends one message for the drives, without allocating if buf has room.
func AppendDrives(buf []byte, drives []Drive, encoding Encoding) []byte {
	p := pen.Pen{Bytes: buf, JSON: encoding == JSON}
	if len(drives) == 1 {
		writeDrive(&p, &drives[0], 0)
		return p.Bytes
	}
	fields := p.OpenMap()
	time := sharedTime(drives)
	if time != 0 {
		p.Key(&fields, "time").Number(time)
	}
	p.Key(&fields, "entities").Array(len(drives), func(i int) { writeDrive(&p, &drives[i], time) })
	p.CloseMap(fields)
	return p.Bytes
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

func writeDrive(p *pen.Pen, d *Drive, sharedTime float64) {
	fields := p.OpenMap()
	p.Key(&fields, "entity").Text(d.Entity)
	if d.HasOwnerEpoch {
		p.Key(&fields, "owner_epoch").Number(float64(d.OwnerEpoch))
	}
	if d.HasPos {
		p.Key(&fields, "pos").Numbers(d.Pos[:])
	}
	if d.HasRot {
		p.Key(&fields, "rot").Numbers(d.Rot[:])
	}
	if d.HasScale {
		p.Key(&fields, "scale").Numbers(d.Scale[:])
	}
	if d.HasVel {
		p.Key(&fields, "vel").Numbers(d.Vel[:])
	}
	if d.Time != sharedTime {
		p.Key(&fields, "time").Number(d.Time)
	}
	if d.Teleport {
		p.Key(&fields, "teleport").Bool(true)
	}
	p.CloseMap(fields)
}
