package broker

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/schemas"
)

func TestTheFeedShortcutNeverClaimsMoreThanTheFilters(t *testing.T) {
	anyFilter := rapid.Custom(func(t *rapid.T) string {
		levels := strings.Split(aliceSnapshots, "/")
		for i, level := range levels {
			levels[i] = rapid.SampledFrom([]string{level, level, level, "+", "+", "other", ""}).Draw(t, "level")
		}
		if keep := rapid.IntRange(0, 7).Draw(t, "keep"); keep <= len(levels) {
			levels = append(levels[:keep], "#")
		}
		return strings.Join(levels, "/")
	})
	rapid.Check(t, func(t *rapid.T) {
		r, c := newRouter(openAccess{}, nil, Limits{}), &conn{identity: auth.Identity{Player: "alice"}}
		for _, topicFilter := range rapid.SliceOfN(anyFilter, 1, 4).Draw(t, "filters") {
			r.subscribe(&subscription{filter: topicFilter, conn: c})
		}
		single := len(c.filters) == 1
		if rapid.Bool().Draw(t, "unsubscribe") {
			r.unsubscribe(c.filters[len(c.filters)-1])
		}
		for _, world := range []string{"plaza", "other", "third"} {
			for _, kind := range []schemas.Kind{schemas.KindSnapshot, schemas.KindReply} {
				topic := schemas.OutTopic(world, "alice", kind)
				audience := wire.AudienceOf(topic)
				quick, sure := c.followsFeed(&audience), c.subscribesTo(topic)
				if quick && !sure || single && kind == schemas.KindSnapshot && quick != sure {
					t.Fatalf("%s: the shortcut says %v and the filters %v", topic, quick, sure)
				}
			}
		}
	})
}
