package broker

import (
	"strings"
	"unique"

	"github.com/hiroba/hiroba/internal/bus/filter"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/schemas"
)

// Matching each snapshot against its client's filters means fetching them from cold memory on every
// tick. So a connection notes one world whose snapshots its filters are known to cover.

const anyWorld = "+"

// feedWorld returns the world in which a connection's filter matches its player's snapshots, if any.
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
