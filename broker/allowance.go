package broker

import (
	"sync/atomic"
	"time"
)

// meter is one of the things whose rate is limited.
type meter int

const (
	meterMessages meter = iota
	meterCommands
	meterBytes
	meterCount
)

// bucket is a token bucket in one word: the time at which it will be full again, on the broker's
// clock. Every read draws on two, and x/time/rate would cost three cache lines and two locks for them.
// A test holds it equal to that.
type bucket struct{ fullAt atomic.Int64 }

// take draws n tokens, if they are there.
func (b *bucket) take(n, perSecond int, now time.Duration) bool {
	cost := int64(n) * int64(time.Second) / int64(perSecond)
	for {
		before := b.fullAt.Load()
		after := max(before, int64(now)) + cost
		if after > int64(now+burstSeconds*time.Second) {
			return false
		}
		if b.fullAt.CompareAndSwap(before, after) {
			return true
		}
	}
}

// allowance is a bucket for each meter. The zero value is full.
type allowance [meterCount]bucket

// spend takes n from a player's own allowance or else from the spare one, and reports whether
// either had it.
func (b *Broker) spend(p *player, m meter, n int, now time.Duration) bool {
	_, own, spare := b.limits.ratesOf(m)
	return p.allowance[m].take(n, own, now) || b.spare[m].take(n, spare, now)
}
