package broker

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/filter"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/internal/prefetch"
)

// localBus is the broker as a service in the same process sees it. Such a service is a host.
type localBus struct{ broker *Broker }

func (l localBus) Subscribe(_ context.Context, topicFilter string, handler bus.Handler) (func(), error) {
	if err := filter.Check(topicFilter); err != nil {
		return nil, err
	}
	router := l.broker.router
	s := &subscription{filter: topicFilter, handler: handler}
	router.subscribe(s)
	var retained []wire.Publish
	router.eachRetained(topicFilter, func(publish *wire.Publish) bool {
		retained = append(retained, *publish)
		return true
	})
	for _, publish := range retained {
		handler(publish.Topic, publish.Payload)
	}
	return func() { router.unsubscribe(s) }, nil
}

func (l localBus) Watch(player string, changed func(bus.Presence)) func() {
	return l.broker.router.watch(player, changed)
}

func (l localBus) Poll() { l.broker.poller.poll() }

func (l localBus) NewWriter() bus.Writer { return l.broker.newWriter() }

func (localBus) Ready() bool { return true }

// writesPerCore is the least number of writes that is worth waking another core for.
const writesPerCore = 256

// writer routes messages into outboxes at once, and remembers which of them to flush.
type writer struct {
	broker  *Broker
	pending []*outbox
	matches []*subscription
	reached map[*conn]struct{}
	tally   tally
	// lingers marks a writer that flushes late, and only what no other writer has flushed by then.
	lingers bool
	// plain is where a reader decrypts what it has read.
	plain []byte
}

func (b *Broker) newWriter() *writer { return &writer{broker: b} }

func (w *writer) Publish(message bus.Message) {
	if !message.Disown {
		w.route(wire.Publish{Topic: message.Topic, Payload: message.Payload, Retain: message.Retain}, message.Except, false)
	}
}

func (w *writer) PublishAll(messages []bus.Message) {
	for len(messages) > 0 {
		routed := w.broker.router.routeToPlayers(messages, w)
		if routed == 0 {
			w.Publish(messages[0])
		}
		messages = messages[max(routed, 1):]
	}
}

// route sends a message to all who subscribe to it and may read it, and reports whether a host was
// among them. A borrowed topic is a view of a read buffer, which a handler must not be left holding.
func (w *writer) route(publish wire.Publish, except []string, borrowed bool) (heard bool) {
	// The list is taken out of the writer, since a handler may publish through it.
	hosts := w.broker.router.route(&publish, except, w)
	w.matches = nil
	for _, s := range hosts {
		if s.handler == nil {
			continue
		}
		if borrowed {
			publish.Topic, borrowed = strings.Clone(publish.Topic), false
		}
		s.handler(publish.Topic, publish.Payload)
	}
	clear(hosts)
	w.matches = hosts[:0]
	return len(hosts) > 0
}

// firstTimeFor keeps overlapping filters from delivering a message twice.
func (w *writer) firstTimeFor(c *conn) bool {
	if w.reached == nil {
		w.reached = map[*conn]struct{}{}
	}
	before := len(w.reached)
	w.reached[c] = struct{}{}
	return len(w.reached) > before
}

func (w *writer) Flush() {
	if len(w.pending) < 2*writesPerCore {
		w.flushAll(w.pending)
	} else {
		w.flushOnAllCores(w.pending)
	}
	clear(w.pending)
	w.pending = w.pending[:0]
	w.broker.metrics.add(w.tally)
	w.tally = tally{}
}

func (w *writer) flushAll(outboxes []*outbox) {
	for o := range prefetch.Ahead(outboxes, prefetch.Each) {
		o.flush(w)
	}
}

func (w *writer) flushOnAllCores(outboxes []*outbox) {
	cores := min(runtime.GOMAXPROCS(0), len(outboxes)/writesPerCore)
	if cores == 1 {
		w.flushAll(outboxes)
		return
	}
	share := (len(outboxes) + cores - 1) / cores
	var helpers sync.WaitGroup
	for part := range slices.Chunk(outboxes[share:], share) {
		helpers.Go(func() { w.flushAll(part) })
	}
	w.flushAll(outboxes[:share])
	helpers.Wait()
}
