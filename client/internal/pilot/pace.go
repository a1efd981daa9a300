package pilot

import (
	"math"
	"slices"

	"github.com/hiroba/hiroba/client/internal/smooth"
)

const (
	maxLead      = 1000
	reviewPeriod = 1000
)

// pace aims inputs to reach the server just before their ticks, by what it reports of its queue.
type pace struct {
	// lead is how far ahead of the world clock inputs are made.
	lead smooth.Slewed
	// surplus is the ticks to leave out, because inputs that a stall held up are still queued.
	surplus    int
	tickLength float64

	// What was reported since the last review.
	leads   []int
	backlog int
	since   float64
}

func newPace(tickLength, roundTrip float64) pace {
	return pace{lead: smooth.NewSlewed(min(maxLead, 0.7*roundTrip+tickLength/4)), tickLength: tickLength}
}

// report takes the server's word on how many ticks early the last input came, and how many wait.
func (p *pace) report(now float64, early, queued int) {
	if len(p.leads) == 0 {
		p.since, p.backlog = now, math.MaxInt
	}
	p.leads, p.backlog = append(p.leads, early), min(p.backlog, queued-max(0, early)-1)
	if now-p.since < reviewPeriod {
		return
	}
	slices.Sort(p.leads)
	least, median := float64(p.leads[0]), float64(p.leads[len(p.leads)/2])
	ticks := -least / 2
	if median < 0 {
		ticks = -median
	} else if least < 0 {
		ticks = 0.25 // A stall makes a few inputs very late, and is no reason to be that early ever after.
	}
	if ticks != 0 {
		p.lead.Target = min(max(p.lead.At(now)+ticks*p.tickLength, -maxLead), maxLead)
	}
	p.surplus, p.leads = max(0, p.backlog), p.leads[:0]
}
