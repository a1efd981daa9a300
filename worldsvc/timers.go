package worldsvc

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hiroba/hiroba/schemas"
)

type timer struct {
	at, every float64
	run       func()
	cancelled bool
}

// timers are ordered by when they are due.
type timers []*timer

func (t timers) next() float64 {
	if len(t) == 0 {
		return never
	}
	return t[0].at
}

func (t *timers) add(added *timer) {
	// Of timers that are due together, the first that was set runs first.
	place, _ := slices.BinarySearchFunc(*t, added.at, func(other *timer, at float64) int { return cmp.Or(cmp.Compare(other.at, at), -1) })
	*t = slices.Insert(*t, place, added)
}

// After runs a function once, on the world's goroutine. Timers end when the world is unloaded: to
// outlast that, save the deadline with SetData and set the timer again in Start.
func (w *World) After(delay time.Duration, run func()) (cancel func()) {
	return w.schedule(&timer{at: w.now + millis(delay), run: run})
}

// Every runs a function again and again, at most once a tick.
func (w *World) Every(period time.Duration, run func()) (cancel func()) {
	every := max(millis(period), 1000/float64(w.sim.Settings.TickRate))
	return w.schedule(&timer{at: w.now + every, every: every, run: run})
}

func (w *World) schedule(t *timer) (cancel func()) {
	w.timers.add(t)
	return func() {
		t.cancelled = true
		w.timers = slices.DeleteFunc(w.timers, func(other *timer) bool { return other == t })
	}
}

func (w *World) runTimers() {
	// Those that the timers set themselves wait for the next round, so that this one ends.
	var due timers
	for w.timers.next() <= w.now {
		due, w.timers = append(due, w.timers[0]), w.timers[1:]
	}
	for _, t := range due {
		if !t.cancelled {
			w.notify("timer", t.run)
		}
		if t.every > 0 && !t.cancelled {
			t.at = max(t.at+t.every, w.now+t.every/2)
			w.timers.add(t)
		}
	}
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// Go runs slow work, such as an HTTP call, on another goroutine, where it must not touch the
// world. The function that the work returns, unless it is nil, then runs on the world's goroutine.
// When the world is unloaded, the context ends and that function is dropped.
func (w *World) Go(work func(ctx context.Context) (then func(*World))) error {
	if w.slowWork >= maxSlowWork {
		return schemas.Refuse(schemas.CodeRateLimited, "The world already waits for %d pieces of slow work.", maxSlowWork).Past("slow-work")
	}
	w.slowWork++
	w.outside.offload(func(ctx context.Context) (then func(*World)) {
		defer func() {
			if cause := recover(); cause != nil {
				stack := debug.Stack()
				then = func(w *World) { w.logPanic("Go", cause, stack) }
			}
		}()
		return work(ctx)
	})
	return nil
}

// workDone takes the result of slow work.
func (w *World) workDone(then func(*World)) {
	w.slowWork--
	if then != nil {
		w.notify("Go", func() { then(w) })
	}
}
