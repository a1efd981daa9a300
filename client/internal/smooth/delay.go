package smooth

import "slices"

const (
	delayWindow   = 100
	delayQuantile = 0.98
	delayMargin   = 5
	maxLateness   = 1000
)

// Delay is how far behind the world clock others are drawn. It is sized so that the buffer seldom
// runs dry before the next snapshot comes.
type Delay struct {
	Slewed
	interval float64
	needs    []float64
}

// NewDelay makes a first guess from the time between snapshots and the round trip.
func NewDelay(interval, roundTrip float64) *Delay {
	return &Delay{Slewed: NewSlewed(interval + 0.7*roundTrip + delayMargin), interval: interval}
}

// Report takes how old the newest known tick was when a snapshot came to follow it.
func (d *Delay) Report(need float64) {
	if need > d.interval+maxLateness {
		return // An outage or a paused process, and not jitter.
	}
	if d.needs = append(d.needs, need); len(d.needs) > delayWindow {
		d.needs = slices.Delete(d.needs, 0, 1)
	}
	sorted := slices.Sorted(slices.Values(d.needs))
	d.Target = sorted[int(float64(len(sorted))*delayQuantile)] + delayMargin
}
