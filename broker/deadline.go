package broker

import (
	"sync"
	"sync/atomic"
	"time"
)

// deadline ends a connection that doesn't log in, falls silent or outlives its token. A packet
// costs it one store: the timer finds out when it fires whether it was early.
type deadline struct {
	lastHeard atomic.Int64 // on the clock

	mu      sync.Mutex
	timer   *time.Timer
	stopped bool
}

func (d *deadline) heard(now time.Duration) { d.lastHeard.Store(int64(now)) }

func (d *deadline) awaitLogin(c *conn, timeout time.Duration) {
	d.set(timeout, func() { c.end(endHandshake) })
}

// watch replaces the deadline of the login. A zero keepalive leaves dead peers to TCP's own.
func (d *deadline) watch(c *conn, keepalive time.Duration) {
	wait, why := time.Hour, (*ending)(nil)
	if expires := c.identity.Expires; !expires.IsZero() {
		wait, why = min(wait, time.Until(expires)), endTokenExpired
	}
	silence := clock() - time.Duration(d.lastHeard.Load())
	if left := keepalive*3/2 - silence; keepalive > 0 && left < wait {
		wait, why = left, endKeepalive
	}
	if wait <= 0 {
		c.end(why)
		return
	}
	d.set(wait, func() { d.watch(c, keepalive) })
}

func (d *deadline) set(wait time.Duration, expired func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timer != nil {
		d.timer.Stop()
	}
	if !d.stopped {
		d.timer = time.AfterFunc(wait, expired)
	}
}

func (d *deadline) stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopped = true
	d.timer.Stop()
}
