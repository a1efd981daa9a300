package broker

import (
	"cmp"
	"slices"
	"time"

	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/wire"
)

// player is what the connections of one player id share. It outlasts them until its allowance is
// full again, so that reconnecting gains nothing.
type player struct {
	// Guarded by the router's lock.
	conns     []*conn
	firstConn [1]*conn // backs conns, which saves each snapshot a cache miss
	name      string
	forget    *time.Timer

	allowance allowance
	replies   bucket
}

func (p *player) presence() bus.Presence {
	if p == nil || len(p.conns) == 0 {
		return bus.Presence{State: bus.Offline}
	}
	return bus.Presence{State: bus.Online, Name: p.name}
}

// connect counts c among its player's connections, unless it says why not. A client id is the
// player's own: c replaces only a connection of the same player.
func (r *router) connect(c *conn, w *writer) (replaced *conn, refused *ending) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.players[c.identity.Player]
	if p == nil {
		p = new(player)
		p.conns = p.firstConn[:0]
	}
	live := 0
	for _, other := range p.conns {
		switch {
		case other.ending.Load() != nil:
		case c.clientID != "" && other.clientID == c.clientID:
			replaced = other
		default:
			live++
		}
	}
	if live >= r.limits.MaxPlayerConnections {
		return nil, pastLimit(packets.ErrQuotaExceeded, "max-player-connections", r.limits.MaxPlayerConnections, "Close one, and retry.")
	}
	if !c.broker.spend(p, meterCommands, 1, c.turn.now) {
		return nil, pastLimit(packets.ErrConnectionRateExceeded, "command-rate", r.limits.CommandRate, retryLater)
	}
	before := p.presence()
	c.player, r.players[c.identity.Player] = p, p
	p.conns, p.name = append(p.conns, c), cmp.Or(c.identity.Name, before.Name)
	if p.presence() != before {
		r.announce(c.identity.Player, p.presence(), w)
	}
	return replaced, nil
}

// disconnect forgets a connection and its filters.
func (r *router) disconnect(c *conn, w *writer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range c.filters {
		r.removeFilter(s)
	}
	c.filters = nil
	p, id := c.player, c.identity.Player
	if p == nil {
		return
	}
	if p.conns = slices.DeleteFunc(p.conns, func(other *conn) bool { return other == c }); len(p.conns) > 0 {
		return
	}
	r.announce(id, p.presence(), w)
	if p.forget == nil {
		p.forget = time.AfterFunc(burstSeconds*time.Second, func() { r.forget(id, p) })
	} else {
		p.forget.Reset(burstSeconds * time.Second)
	}
}

func (r *router) forget(id string, p *player) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(p.conns) == 0 && r.players[id] == p {
		delete(r.players, id)
	}
}

// announce is called with the lock held, which keeps one player's changes in order.
func (r *router) announce(id string, presence bus.Presence, w *writer) {
	r.watchers.Tell(id, presence)
	clear(r.routeToHosts(presenceMessage(id, presence), w))
}

func presenceMessage(id string, presence bus.Presence) *wire.Publish {
	message := &wire.Publish{Topic: wire.PresencePrefix + id}
	if presence.State == bus.Online {
		message.Payload = []byte(wire.PresenceOnline + presence.Name)
	}
	return message
}

// listPresence tells a remote host who is online, and that this is all.
func (r *router) listPresence(host *conn, w *writer) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for id, p := range r.players {
		if len(p.conns) > 0 {
			host.deliver(presenceMessage(id, p.presence()), &wire.Audience{}, w)
		}
	}
	host.deliver(&wire.Publish{Topic: wire.PresenceListed, Payload: []byte(r.id)}, &wire.Audience{}, w)
}

func (r *router) watch(id string, changed func(bus.Presence)) (cancel func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	watcher := r.watchers.Add(id, changed)
	r.watchers.Tell(id, r.players[id].presence())
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.watchers.Remove(watcher)
	}
}
