// Package smooth turns what arrives in ticks, late and unevenly, into motion that is continuous at
// any frame rate. It is pure: times are arguments, in milliseconds by the world clock.
package smooth

import (
	"math"

	"github.com/hiroba/hiroba/schemas/geom"
)

const (
	halfLife = 60
	// maxFaded is the longest jump, in metres, that is not shown as one.
	maxFaded = 3
	// slew is how much faster or slower a time runs while its offset moves to a new target.
	slew = 0.1
)

// Fade hides a jump in where something is drawn, by an offset that dies away. The zero Fade has none.
type Fade struct {
	offset geom.Vec3
	since  float64
}

// Absorb adds to the offset: the old place less the new.
func (f *Fade) Absorb(jump geom.Vec3, now float64) {
	if *f = (Fade{f.Apply(jump, now), now}); f.offset.Length() > maxFaded {
		*f = Fade{}
	}
}

// Apply returns where to draw what is at pos.
func (f *Fade) Apply(pos geom.Vec3, now float64) geom.Vec3 {
	if now-f.since > 16*halfLife {
		return pos
	}
	return pos.Add(f.offset.Times(math.Exp2((f.since - now) / halfLife)))
}

// Slewed is a duration that follows its target gradually.
type Slewed struct {
	Target    float64
	value, at float64
}

// NewSlewed returns one that starts at its target.
func NewSlewed(value float64) Slewed { return Slewed{Target: value, value: value, at: math.Inf(1)} }

// At returns the duration at a time.
func (s *Slewed) At(now float64) float64 {
	most := slew * max(0, now-s.at)
	s.value, s.at = s.value+min(max(s.Target-s.value, -most), most), now
	return s.value
}
