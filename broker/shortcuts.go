package broker

import (
	"strings"
	"unique"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/filter"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/internal/prefetch"
	"github.com/hiroba/hiroba/schemas"
)

// This file spares inputs and snapshots the matching of topics against filters, which would
// otherwise be done twice for each player on every tick. A test holds it equal to router.route.

// noteFilter is called with the lock held, after a filter has come or gone.
func (r *router) noteFilter(s *subscription, change int) {
	if !s.ofHost() {
		return
	}
	r.hostChanges.Add(1)
	if filter.MatchesBelow(s.filter, "world/+/out") {
		r.outReaders += change
	}
}

// forward sends a player's message on to the hosts, and reports whether there was one. Nearly always
// there is just one, which the route remembers.
func (w *writer) forward(r *route, payload []byte) (heard bool) {
	router, publish := w.broker.router, wire.Publish{Topic: r.forward, Payload: payload}
	if changes := router.hostChanges.Load(); changes != r.hostChanges {
		r.onlyHost, r.hostChanges = router.onlyHostOf(r.forward), changes
	}
	switch s := r.onlyHost; {
	case s == nil:
		return w.route(publish, nil, false)
	case s.conn != nil:
		s.conn.deliver(&publish, &wire.Audience{}, w)
	default:
		s.handler(r.forward, payload)
	}
	return true
}

func (r *router) onlyHostOf(topic string) *subscription {
	var room [2]*subscription
	r.mu.RLock()
	defer r.mu.RUnlock()
	if hosts := r.hostFilters.AppendMatches(room[:0], topic); len(hosts) == 1 {
		return hosts[0]
	}
	return nil
}

// routeToPlayers routes the first of the messages, as long as each is for one player and no host,
// and returns how many that was.
func (r *router) routeToPlayers(messages []bus.Message, w *writer) (routed int) {
	var audiences [prefetch.BatchSize]wire.Audience
	var players [prefetch.BatchSize]*player
	for ; routed < min(len(messages), prefetch.BatchSize); routed++ {
		m, audience := &messages[routed], &audiences[routed]
		if *audience = wire.AudienceOf(m.Topic); audience.Player == "" || audience.World == "" || m.Retain || m.Disown || m.Except != nil {
			break
		}
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.outReaders > 0 {
		return 0
	}
	for i := range routed {
		players[i] = r.players[audiences[i].Player]
	}
	prefetchRecipients(players[:routed])
	for i := range routed {
		r.routeToPlayer(players[i], &wire.Publish{Topic: messages[i].Topic, Payload: messages[i].Payload}, &audiences[i], w)
	}
	return routed
}

const anyWorld = "+"

// feedWorld returns the world in which a connection's filter matches its player's snapshots, if any.
// The connection notes one such world.
func (s *subscription) feedWorld() string {
	_, rest, _ := strings.Cut(s.filter, "/")
	world, _, _ := strings.Cut(rest, "/")
	if world == "" || world == "#" {
		world = anyWorld // Only a wildcard matches it.
	}
	if !filter.Match(s.filter, schemas.OutTopic(world, s.conn.identity.Player, schemas.KindSnapshot)) {
		return ""
	}
	return unique.Make(world).Value() // One copy for all its players stays in the cache.
}

// followsFeed is a quick way to know that the filters match one of the player's own topics. They
// may match even if it says no.
func (c *conn) followsFeed(audience *wire.Audience) bool {
	return audience.Kind == schemas.KindSnapshot && c.feedWorld != "" && (c.feedWorld == anyWorld || c.feedWorld == audience.World)
}
