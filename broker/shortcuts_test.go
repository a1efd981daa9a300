package broker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/internal/bus"
	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/schemas"
)

// filtersLike makes filters of which many match the topic, and many only nearly.
func filtersLike(topic string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		levels := strings.Split(topic, "/")
		for i, level := range levels {
			levels[i] = rapid.SampledFrom([]string{level, level, level, "+", "+", "other", ""}).Draw(t, "level")
		}
		if keep := rapid.IntRange(0, 7).Draw(t, "keep"); keep <= len(levels) {
			levels = append(levels[:keep], "#")
		}
		return strings.Join(levels, "/")
	})
}

// recorder is a socket that keeps what it is given.
type recorder struct {
	socket
	got *[]string
}

func (r recorder) write(data []byte) int {
	*r.got = append(*r.got, string(data))
	return len(data)
}

func TestTheShortcutsDeliverWhatTheRouterDoes(t *testing.T) {
	shared := startBroker(t, Options{})
	anyFilter := rapid.OneOf(filtersLike(aliceSnapshots), filtersLike(aliceInputs))
	anyMessage := rapid.Custom(func(t *rapid.T) bus.Message {
		topics := []string{aliceSnapshots, aliceSnapshots, aliceReplies, "world/plaza/out/bob/snapshot", "world/plaza/out/nobody/snapshot", plazaChat, "time/pong/bob"}
		return bus.Message{
			Topic:  rapid.SampledFrom(topics).Draw(t, "topic"),
			Except: rapid.SampledFrom([][]string{nil, nil, nil, {"alice"}}).Draw(t, "except"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		b := &Broker{router: newRouter(openAccess{}, nil, shared.limits), metrics: shared.metrics, limits: shared.limits}
		w, got := b.newWriter(), make([][]string, 5)
		var conns []*conn
		for i, id := range []auth.Identity{{Player: "alice"}, {Player: "alice", Worlds: []string{"other"}}, {Player: "bob"}, {Player: "host", Role: schemas.RoleHost}} {
			c := &conn{broker: b}
			c.identity, c.out.socket, c.out.maxBytes = id, recorder{got: &got[i]}, 1<<20
			if conns = append(conns, c); !c.isHost() {
				b.router.connect(c, w)
			}
		}
		conns = append(conns, nil) // A service in this process.
		delivered := func(send func()) string {
			clear(got)
			send()
			w.Flush()
			return fmt.Sprintf("%q", got)
		}

		var subscriptions []*subscription
		inputs := &route{topic: aliceInputs, forward: aliceInputs}
		for range 20 {
			if len(subscriptions) > 0 && rapid.IntRange(0, 2).Draw(t, "change") == 0 {
				// One that is gone may be cancelled again.
				b.router.unsubscribe(rapid.SampledFrom(subscriptions).Draw(t, "gone"))
			} else {
				s := &subscription{filter: anyFilter.Draw(t, "filter"), conn: conns[rapid.IntRange(0, 4).Draw(t, "who")]}
				if s.conn == nil {
					s.handler = func(topic string, _ []byte) { got[4] = append(got[4], topic) }
				}
				subscriptions = append(subscriptions, s)
				b.router.subscribe(s)
			}
			messages := slices.Repeat(rapid.SliceOfN(anyMessage, 0, 4).Draw(t, "messages"), 20)
			var heard [2]bool
			quick := delivered(func() {
				w.PublishAll(messages)
				heard[0] = w.forward(inputs, nil)
			})
			sure := delivered(func() {
				for _, message := range messages {
					w.Publish(message)
				}
				heard[1] = w.route(wire.Publish{Topic: aliceInputs}, nil, false)
			})
			if quick != sure || heard[0] != heard[1] {
				t.Fatalf("the shortcuts deliver %s and the router %s; heard: %v", quick, sure, heard)
			}
		}
	})
}

func TestChatToACrowdRidesWithSnapshotsOrLeavesSoonAfter(t *testing.T) {
	b := startBroker(t, Options{})
	synctest.Test(t, func(t *testing.T) {
		w, writes := b.newWriter(), make([][]string, crowdSize)
		for i := range writes {
			c := &conn{broker: b.Broker}
			c.identity.Player, c.out.socket, c.out.maxBytes = fmt.Sprint(i), recorder{got: &writes[i]}, 1<<20
			c.turn.now = clock()
			b.router.connect(c, w)
			b.router.subscribe(&subscription{filter: "#", conn: c})
		}
		say := func(topic, payload string) {
			b.say(bus.Message{Topic: topic, Payload: []byte(payload)})
			time.Sleep(lingerTime * 2 / 5)
			synctest.Wait()
		}
		say(plazaChat, "first")
		say("world/plaza/out/0/snapshot", "tick")
		say(plazaChat, "second")
		expect(t, len(writes[0]), 1)
		expect(t, regexp.MustCompile(`(?s)first.*tick$`).MatchString(writes[0][0]), true)
		expect(t, len(writes[1]), 1)
		expect(t, regexp.MustCompile(`(?s)first.*second$`).MatchString(writes[1][0]), true)
		say(plazaInfo, "")
		say(plazaInfo, "")
		expectText(t, writes[0][1], "second")
	})
}

func TestTheFeedShortcutNeverClaimsMoreThanTheFilters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, c := newRouter(openAccess{}, nil, Limits{}), &conn{recipient: recipient{identity: auth.Identity{Player: "alice"}}}
		for _, topicFilter := range rapid.SliceOfN(filtersLike(aliceSnapshots), 1, 4).Draw(t, "filters") {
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
