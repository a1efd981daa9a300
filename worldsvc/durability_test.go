package worldsvc

import (
	"testing"
	"time"

	"github.com/hiroba/hiroba/schemas"
	"github.com/hiroba/hiroba/schemas/geom"
)

func TestNothingIsShownOrAcknowledgedBeforeItsCommit(t *testing.T) {
	s := newStage(t, "entities: [{id: ball, grab: true}, {id: old, owner: alice, transfer: free}]", "alice", "bob")
	s.ok("alice", `{"op":"spawn","entity":{"id":"doomed"}}`)
	for _, command := range []string{
		`{"id":1,"op":"spawn","entity":{"id":"new"}}`, `{"id":2,"op":"take","entity":"ball"}`, `{"id":3,"op":"despawn","entity":"doomed"}`,
		`{"id":4,"op":"set","entity":"old","props":{"hp":1}}`, `{"id":5,"op":"say","text":"hi"}`, `{"id":2,"op":"take","entity":"ball"}`,
	} {
		s.world.receive(schemas.Inbound{World: "w", Player: "alice", Kind: schemas.KindCommand}, []byte(command))
	}
	s.SetOutage(true)
	s.walk("alice", 1, 0, 20)
	seen := s.sees("bob")
	near(t, "alice, who walks on", seen["@alice"].Pos, geom.Vec3{4, 0, 0})
	equal(t, "what is shown", seen["new"].ID+seen["ball"].Owner+seen["doomed"].ID+string(seen["old"].Props["hp"]), "doomed")
	equal(t, "replies and chat", len(s.Received("alice", schemas.KindReply))+len(s.Published(schemas.KindChat)), 0)
	equal(t, "history", s.history("bob"), "")
	equal(t, "retry", field(s.refused("bob", `{"id":1,"op":"spawn","entity":{}}`, schemas.CodeUnavailable), "retry"), "true")
	s.rejects("bob", schemas.KindChat, `{"text":"x"}`, schemas.CodeUnavailable)

	s.SetOutage(false)
	seen = s.sees("bob")
	equal(t, "what is shown", seen["new"].ID+seen["ball"].Owner+seen["doomed"].ID+string(seen["old"].Props["hp"]), "newalice1")
	equal(t, "replies", len(s.Received("alice", schemas.KindReply)), 6)
	equal(t, "repeat", field(s.ok("bob", `{"id":1,"op":"spawn","entity":{}}`), "repeat"), "")
}

func TestARepeatGetsItsFirstReply(t *testing.T) {
	s := newStage(t, "", "alice", "bob")
	first := s.ok("alice", `{"id":"r1","op":"spawn","entity":{}}`)
	s.Advance(59 * time.Second)
	s.SetOutage(true)
	again := s.ok("alice", `{"entity":{},"op":"spawn","id":"r1"}`)
	equal(t, "the repeat", again, asRepeat(first))
	s.SetOutage(false)

	for player, command := range map[string]string{
		"alice": `{"id":"r1","op":"spawn","entity":{"pos":[1,0,0]}}`, "bob": `{"id":"r1","op":"spawn","entity":{}}`,
	} {
		equal(t, "repeat of another content or player", field(s.ok(player, command), "repeat"), "")
	}
	s.Advance(time.Second)
	equal(t, "repeat after a minute", field(s.ok("alice", `{"id":"r1","op":"spawn","entity":{}}`), "repeat"), "")
	equal(t, "entities", len(s.sees("bob")), 2+4)
}

func TestMovementIsWrittenBehindWithinASecond(t *testing.T) {
	s := newStage(t, "", "alice")
	s.ok("alice", `{"op":"spawn","entity":{"id":"hand","parent":"@alice","pos":[0,1,0]}}`)
	s.Advance(time.Second)
	s.Send("alice", schemas.KindChat, `{"text":"This commit takes along what was waiting."}`)
	s.walk("alice", 1, 0, 5)
	equal(t, "a batch after 250 ms", s.world.takeBatch(false), nil)
	s.Advance(500 * time.Millisecond)
	places := s.world.takeBatch(false).Places
	equal(t, "places", len(places), 2)
	near(t, "the hand", places[1].World, geom.Vec3{1, 1, 0})
}

func TestAFloodTurnsAwayItsSenderAlone(t *testing.T) {
	box, payload := mailbox{}, make([]byte, 64<<10)
	for range 2 * maxMailBytes / len(payload) {
		box.post(schemas.Inbound{Player: "flooder"}, payload)
	}
	box.post(schemas.Inbound{Player: "alice"}, []byte(`{}`))
	mail := box.swap(mail{})
	equal(t, "the last sender heard", mail.messages[len(mail.messages)-1].in.Player, "alice")
	if mail.size() > maxMailBytes/2+2*senderShare || len(mail.turnedAway) == 0 {
		t.Fatalf("%d bytes were kept and %d messages turned away", mail.size(), len(mail.turnedAway))
	}
}
