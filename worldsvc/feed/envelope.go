package feed

import "github.com/hiroba/hiroba/worldsvc/feed/delta"

// appendEnvelope appends a delta.Snapshot around the records.
func (v *Viewer) appendEnvelope(buf, records []byte) []byte {
	f := v.feed
	back, expected := int64(0), Self{}
	if v.inSync {
		back = f.tick - v.sentTick
		expected = v.sentSelf.Expected(back, f.line.TickRate)
	}

	e := newEncoder(buf, v.options.Encoding)
	m := e.openMap()
	e.key(&m, "e").int(f.epoch)
	e.key(&m, "t").int(f.tick)
	if back != 1 {
		e.key(&m, "b").int(back)
	}
	if v.options.Avatar != nil {
		encodeSelf(&e, &m, &v.self, &expected)
		v.sentSelf = v.self
	}
	if !v.debts.none() {
		e.key(&m, "m").bool(true)
	}
	if len(records) > 0 {
		e.key(&m, "d").bytes(records)
	}
	e.closeMap(m)
	return e.buf
}

func encodeSelf(e *encoder, m *fields, self, expected *Self) {
	e.key(m, "a").int(self.Ack)
	if body := delta.Pack(self.Body); body != delta.Pack(expected.Body) {
		e.key(m, "s").array(len(body), func(i int) { e.int(int64(body[i])) })
	}
	if self.Body.Ground != expected.Body.Ground {
		e.key(m, "g").text(self.Body.Ground)
	}
	if self.Queued != expected.Queued {
		e.key(m, "q").int(int64(self.Queued))
	}
	if self.Lead != expected.Lead {
		e.key(m, "l").int(int64(self.Lead))
	}
	if self.Speed != expected.Speed {
		e.key(m, "v").number(self.Speed)
	}
	if self.Seated != expected.Seated {
		e.key(m, "z").bool(self.Seated)
	}
}
