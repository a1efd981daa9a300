package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/eclipse/paho.golang/paho"

	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/filter"
	"github.com/hiroba/hiroba/internal/bus/wire"
)

const (
	filtersPerPacket = 256
	maxFilterID      = 1<<28 - 1
)

type subscription struct {
	handler  bus.Handler
	filterID int
}

// filterUse is what the subscriptions to one filter share: a broker knows the filter only once.
type filterUse struct {
	id    int
	users int
}

// changes is a batch of filters on which a broker is yet to be brought up to date.
type changes struct {
	filters map[string]struct{}
	wake    chan struct{}
	// applied is closed when the broker has answered or is lost. Then refused can be read.
	applied chan struct{}
	refused []string
}

func newChanges(wake chan struct{}) *changes {
	return &changes{filters: map[string]struct{}{}, wake: wake, applied: make(chan struct{})}
}

func (c *changes) add(topicFilter string) {
	c.filters[topicFilter] = struct{}{}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Subscribe implements bus.Bus. It fails if a connected broker refuses the filter.
func (b *Bus) Subscribe(ctx context.Context, topicFilter string, handler bus.Handler) (cancel func(), err error) {
	if err := filter.Check(topicFilter); err != nil {
		return nil, err
	}
	s := &subscription{handler: handler}
	cancel = sync.OnceFunc(func() { b.remove(topicFilter, s) })
	for _, batch := range b.add(topicFilter, s) {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-batch.applied:
			if slices.Contains(batch.refused, topicFilter) {
				err = errors.New("a broker refused it")
			}
		}
		if err != nil {
			cancel()
			return nil, fmt.Errorf("cannot subscribe to %s: %w", topicFilter, err)
		}
	}
	return cancel, nil
}

func (b *Bus) add(topicFilter string, s *subscription) (batches []*changes) {
	b.mu.Lock()
	defer b.mu.Unlock()
	use := b.filters[topicFilter]
	if use == nil {
		b.lastFilterID = b.lastFilterID%maxFilterID + 1
		use = &filterUse{id: b.lastFilterID}
		b.filters[topicFilter] = use
	}
	use.users++
	s.filterID = use.id
	b.subscriptions.Add(topicFilter, s)
	for _, l := range b.links {
		l.changes.add(topicFilter)
		batches = append(batches, l.changes)
	}
	return batches
}

func (b *Bus) remove(topicFilter string, s *subscription) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subscriptions.Remove(topicFilter, s)
	if b.filters[topicFilter].users--; b.filters[topicFilter].users > 0 {
		return
	}
	delete(b.filters, topicFilter)
	for _, l := range b.links {
		l.changes.add(topicFilter)
	}
}

// applyChanges keeps the broker's subscriptions equal to the bus's until the link fails.
func (l *link) applyChanges(ctx context.Context) error {
	for first := true; ; first = false {
		batch, wanted, unwanted := l.takeChanges()
		err := l.subscribe(ctx, wanted, batch)
		if err == nil && len(unwanted) > 0 {
			_, err = l.client.Unsubscribe(ctx, &paho.Unsubscribe{Topics: unwanted})
		}
		close(batch.applied)
		if err != nil {
			return err
		}
		if first {
			l.becomeReady()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-batch.wake:
		}
	}
}

func (l *link) takeChanges() (batch *changes, wanted map[string]int, unwanted []string) {
	l.bus.mu.Lock()
	defer l.bus.mu.Unlock()
	batch, l.changes = l.changes, newChanges(l.changes.wake)
	wanted = map[string]int{}
	for topicFilter := range batch.filters {
		if use := l.bus.filters[topicFilter]; use != nil {
			wanted[topicFilter] = use.id
		} else {
			unwanted = append(unwanted, topicFilter)
		}
	}
	return batch, wanted, unwanted
}

func (l *link) becomeReady() {
	l.bus.mu.Lock()
	defer l.bus.mu.Unlock()
	l.ready = true
	l.logger.Info("connected to the broker", "reports_presence", !l.isStock())
}

// subscribe gives each filter its id where the broker has ids. Such a broker may send a message
// once for each filter that matches, and the ids say which copy is whose.
func (l *link) subscribe(ctx context.Context, ids map[string]int, batch *changes) error {
	perPacket := filtersPerPacket
	if l.hasFilterIDs {
		perPacket = 1
	}
	for filters := range slices.Chunk(slices.Collect(maps.Keys(ids)), perPacket) {
		request := new(paho.Subscribe)
		for _, topicFilter := range filters {
			request.Subscriptions = append(request.Subscriptions, paho.SubscribeOptions{Topic: topicFilter})
		}
		if l.hasFilterIDs {
			request.Properties = &paho.SubscribeProperties{SubscriptionIdentifier: new(ids[filters[0]])}
		}
		suback, err := l.client.Subscribe(ctx, request)
		if suback == nil {
			return err
		}
		for i, topicFilter := range filters {
			if i >= len(suback.Reasons) || suback.Reasons[i] >= 0x80 {
				batch.refused = append(batch.refused, topicFilter)
				l.logger.Error("the broker refused a subscription; check its access rules", "filter", topicFilter)
			}
		}
	}
	return nil
}

// dispatch calls the handlers of the filters that match, or only of those that filterIDs names.
func (l *link) dispatch(publish *wire.Publish, filterIDs []int) {
	l.bus.mu.RLock()
	l.matches = l.bus.subscriptions.AppendMatches(l.matches[:0], publish.Topic)
	l.bus.mu.RUnlock()
	for _, s := range l.matches {
		if len(filterIDs) == 0 || slices.Contains(filterIDs, s.filterID) {
			s.handler(publish.Topic, publish.Payload)
		}
	}
	clear(l.matches)
}
