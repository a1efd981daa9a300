package broker

import "github.com/hiroba/hiroba/internal/prefetch"

// prefetchSenders fetches what taking an input reads. Their reader calls it.
func prefetchSenders(conns []*conn) {
	prefetch.Each(conns)
	for _, c := range conns {
		prefetch.Value(c.player)
		prefetch.Value(c.routes.latest())
		prefetch.Value(c.secure)
	}
	for _, c := range conns {
		if c.secure != nil {
			prefetch.Value(c.secure.session)
			prefetch.Value(c.secure.records)
		}
		if r := c.routes.latest(); r != nil {
			prefetch.Text(r.topic)
		}
	}
}

// prefetchRecipients is called with the router's lock held.
func prefetchRecipients(players []*player) {
	prefetch.Each(players)
	for _, p := range players {
		if p != nil && len(p.conns) > 0 {
			prefetch.Value(&p.conns[0].recipient)
		}
	}
}

func prefetchSubscribers(subscriptions []*subscription) {
	prefetch.Each(subscriptions)
	for _, s := range subscriptions {
		prefetch.Value(&s.conn.recipient)
	}
}
