package broker

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/filter"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/internal/prefetch"
	"github.com/hiroba/hiroba/schemas"
)

// subscription is one filter of a connection or of a handler in this process.
type subscription struct {
	filter  string
	conn    *conn
	handler bus.Handler
}

// router knows who is connected and who reads what.
//
// A player's own topics are looked up by the player and only then matched against its filters.
// So nobody else's filter can reach them, and a thousand subscribers to # cost a snapshot nothing.
//
// Locks are taken in the order retainMu, mu, an outbox's. Handlers run under none of them.
type router struct {
	// id lets a host tell that two addresses lead to one broker.
	id     string
	access Access
	limits Limits

	// retainMu keeps a new subscriber from getting a retained message after its successor.
	retainMu sync.Mutex
	retained *mochi.TopicsIndex

	mu            sync.RWMutex
	players       map[string]*player
	playerFilters filter.Tree[*subscription]
	hostFilters   filter.Tree[*subscription]
	watchers      bus.Watchers
	// outReaders counts the hosts' filters that can match a player's out topic. Hardly any do.
	outReaders int
	// hostChanges counts the changes to hostFilters, so that a route can tell when to match again.
	hostChanges atomic.Int64
}

func newRouter(access Access, retained *mochi.TopicsIndex, limits Limits) *router {
	return &router{id: rand.Text(), access: access, limits: limits, retained: retained, players: map[string]*player{}}
}

// route queues a message for the connections that get it, and returns the subscriptions of hosts
// that match, in w's list.
func (r *router) route(publish *wire.Publish, except []string, w *writer) (hosts []*subscription) {
	if publish.Retain {
		r.retainMu.Lock()
		defer r.retainMu.Unlock()
		r.retained.RetainMessage(packets.Packet{
			FixedHeader: packets.FixedHeader{Type: packets.Publish, Retain: true},
			TopicName:   strings.Clone(publish.Topic),
			Payload:     bytes.Clone(publish.Payload),
		})
		publish.Retain = false // The flag tells a subscriber that a message is old.
	}
	audience := wire.AudienceOf(publish.Topic)
	r.mu.RLock()
	defer r.mu.RUnlock()
	if audience.Public {
		r.routeToPublic(publish, &audience, except, w)
	} else if audience.Player != "" && !slices.Contains(except, audience.Player) {
		r.routeToPlayer(r.players[audience.Player], publish, &audience, w)
	}
	return r.routeToHosts(publish, w)
}

func (r *router) routeToPlayer(p *player, publish *wire.Publish, audience *wire.Audience, w *writer) {
	if p == nil {
		return
	}
	for _, c := range p.conns {
		if (c.followsFeed(audience) || c.subscribesTo(publish.Topic)) && r.mayReadOwn(c, audience) {
			c.deliver(publish, audience, w)
		}
	}
}

// A write costs as much as all else that a player does in a tick. So a message for a crowd waits
// for each client's next snapshot, or else for a little longer than a usual tick.
const (
	crowdSize  = 128
	lingerTime = 60 * time.Millisecond
)

func (r *router) routeToPublic(publish *wire.Publish, audience *wire.Audience, except []string, w *writer) {
	w.matches = r.playerFilters.AppendMatches(w.matches[:0], publish.Topic)
	flusher := w
	if len(w.matches) >= crowdSize {
		flusher = &writer{broker: w.broker, lingers: true}
		defer time.AfterFunc(lingerTime, flusher.Flush) // Not before it is filled.
	}
	for s := range prefetch.Ahead(w.matches, prefetchSubscribers) {
		if w.firstTimeFor(s.conn) && r.mayRead(s.conn, audience) && !slices.Contains(except, s.conn.identity.Player) {
			s.conn.deliver(publish, audience, flusher)
		}
	}
	clear(w.matches)
	clear(w.reached)
}

func (r *router) routeToHosts(publish *wire.Publish, w *writer) []*subscription {
	w.matches = r.hostFilters.AppendMatches(w.matches[:0], publish.Topic)
	for i, s := range w.matches {
		// Few hosts match, so looking back is quicker than firstTimeFor.
		if s.conn != nil && !slices.ContainsFunc(w.matches[:i], func(earlier *subscription) bool { return earlier.conn == s.conn }) {
			s.conn.deliver(publish, &wire.Audience{}, w)
		}
	}
	return w.matches
}

func (c *conn) subscribesTo(topic string) bool {
	return slices.ContainsFunc(c.filters, func(s *subscription) bool { return filter.Match(s.filter, topic) })
}

// mayRead is the rule for what a client receives.
func (r *router) mayRead(c *conn, audience *wire.Audience) bool {
	switch {
	case c.isHost():
		return true
	case audience.Public:
		return r.mayEnter(c, audience.World) && !r.access.Banned(schemas.BaseWorld(audience.World), c.identity.Player)
	}
	return audience.Player == c.identity.Player && r.mayReadOwn(c, audience)
}

// mayReadOwn is the rule for a player's own topics. Replies reach even a player who is kept out, to
// say so; a banned player's own topics stay open for the world to do the same.
func (r *router) mayReadOwn(c *conn, audience *wire.Audience) bool {
	return audience.World == "" || audience.Kind == schemas.KindReply || r.mayEnter(c, audience.World)
}

func (r *router) mayEnter(c *conn, world string) bool {
	return c.identity.MayEnter(world, r.access.Private(schemas.BaseWorld(world)))
}

// eachRetained calls yield with the retained messages that match, until it returns false.
func (r *router) eachRetained(topicFilter string, yield func(*wire.Publish) bool) {
	r.retainMu.Lock()
	defer r.retainMu.Unlock()
	for _, kept := range r.retained.Messages(topicFilter) {
		// Mochi lets a leading wildcard match any topic that starts with $, except $SYS.
		if filter.Match(topicFilter, kept.TopicName) && !yield(&wire.Publish{Topic: kept.TopicName, Payload: kept.Payload, Retain: true}) {
			return
		}
	}
}

func (r *router) subscribe(s *subscription) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.treeOf(s).Add(s.filter, s)
	r.noteFilter(s, 1)
	if s.conn != nil {
		s.conn.filters = append(s.conn.filters, s)
		s.conn.feedWorld = cmp.Or(s.feedWorld(), s.conn.feedWorld)
	}
}

func (r *router) unsubscribe(s *subscription) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.removeFilter(s)
	if s.conn != nil {
		s.conn.filters = slices.DeleteFunc(s.conn.filters, func(other *subscription) bool { return other == s })
		if s.feedWorld() == s.conn.feedWorld {
			s.conn.feedWorld = ""
		}
	}
}

func (r *router) removeFilter(s *subscription) {
	if r.treeOf(s).Remove(s.filter, s) {
		r.noteFilter(s, -1)
	}
}

func (s *subscription) ofHost() bool { return s.conn == nil || s.conn.isHost() }

func (r *router) treeOf(s *subscription) *filter.Tree[*subscription] {
	if s.ofHost() {
		return &r.hostFilters
	}
	return &r.playerFilters
}
