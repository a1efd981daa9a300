package broker

import (
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/mochi-mqtt/server/v2/packets"
)

// maxTurningAway is how many connections past a limit may wait at once to be told so.
const maxTurningAway = 128

// door counts connections from the moment they are accepted, logged in or not.
type door struct {
	limits Limits

	mu        sync.Mutex
	closed    bool
	listeners []net.Listener
	conns     map[*conn]struct{}
	byNetwork map[netip.Prefix]int
	// turningAway counts the conns that have overLimit set, and that count against no limit.
	turningAway int
	emptied     sync.Cond
}

func newDoor(limits Limits) *door {
	d := &door{limits: limits, conns: map[*conn]struct{}{}, byNetwork: map[netip.Prefix]int{}}
	d.emptied.L = &d.mu
	return d
}

func (d *door) addListener(listener net.Listener) (ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.listeners = append(d.listeners, listener)
	return !d.closed
}

// enter counts c, or reports that it must be closed without a word. A connection past a limit
// still gets to send its CONNECT: the answer names the limit, and a host is let in.
func (d *door) enter(c *conn) (ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	c.overLimit = d.limitPassedBy(c)
	switch {
	case d.closed, c.overLimit != nil && d.turningAway >= maxTurningAway:
		return false
	case c.overLimit != nil:
		d.turningAway++
	default:
		d.byNetwork[c.peer.Network()]++
	}
	d.conns[c] = struct{}{}
	return true
}

func (d *door) limitPassedBy(c *conn) *ending {
	switch {
	case len(d.conns)-d.turningAway >= d.limits.MaxConnections:
		return pastLimit(packets.ErrServerBusy, "max-connections", d.limits.MaxConnections, retryLater)
	case !c.peer.Shared && d.byNetwork[c.peer.Network()] >= d.limits.MaxAddressConnections:
		return pastLimit(packets.ErrQuotaExceeded, "max-address-connections", d.limits.MaxAddressConnections, retryLater)
	}
	return nil
}

func (d *door) leave(c *conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.conns, c)
	if network := c.peer.Network(); c.overLimit != nil {
		d.turningAway--
	} else if d.byNetwork[network]--; d.byNetwork[network] == 0 {
		delete(d.byNetwork, network)
	}
	if len(d.conns) == 0 {
		d.emptied.Broadcast()
	}
}

// shut lets nobody else in, and returns who is inside.
func (d *door) shut() []*conn {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	for _, listener := range d.listeners {
		listener.Close()
	}
	return slices.Collect(maps.Keys(d.conns))
}

func (d *door) awaitEmpty() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for len(d.conns) > 0 {
		d.emptied.Wait()
	}
}
