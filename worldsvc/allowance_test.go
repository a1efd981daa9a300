package worldsvc

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hiroba/hiroba/schemas"
	"github.com/hiroba/hiroba/schemas/geom"
)

// heap is a world in which alice owns a root with many children, each with the given traits.
func heap(t *testing.T, children int, traits string) stage {
	var file strings.Builder
	file.WriteString("entities:\n- {id: root, owner: alice, transfer: free}\n")
	for i := range children {
		fmt.Fprintf(&file, "- {id: c%d, parent: root, %s}\n", i, traits)
	}
	return newStage(t, file.String(), "alice", "bob")
}

func TestPassingALargeHierarchyBackAndForthIsLimited(t *testing.T) {
	s := heap(t, 999, "owner: alice")
	for i := range 11 {
		s.ok("alice", fmt.Sprintf(`{"op":%q,"entity":"root"}`, []string{"release", "take"}[i%2]))
	}
	const spawn = `{"op":"spawn","entity":{}}`
	equal(t, "limit", field(s.refused("alice", spawn, schemas.CodeRateLimited), "limit").Text(), "row-rate")
	s.ok("alice", `{"op":"say","text":"I can still talk."}`)
	s.ok("bob", spawn)

	s.ok("alice", `{"op":"leave"}`)
	s.ok("alice", `{"op":"join"}`)
	s.refused("alice", spawn, schemas.CodeRateLimited)
	s.Advance(time.Second)
	s.ok("alice", spawn)
}

func TestMovingALargeHierarchyIsLimited(t *testing.T) {
	s := heap(t, 1000, "")
	drives := make([]string, 200)
	for i := range drives {
		drives[i] = fmt.Sprintf(`{"entity":"root","pos":[%d,0,0]}`, i+1)
	}
	reply := s.rejects("alice", schemas.KindTransform, `{"entities":[`+strings.Join(drives, ",")+`]}`, schemas.CodeRateLimited)
	equal(t, "limit", field(reply, "limit").Text(), "carry-rate")
	s.isAt("c0", geom.Vec3{maxCarryRate/1000 + 1, 0, 0})
	s.Advance(tick)
	s.drive("alice", `{"entity":"root","pos":[0,0,1]}`)
}

func TestLeavingRefillsNoAllowance(t *testing.T) {
	s := newStage(t, "", "alice")
	for range maxHistoryRate*burstSeconds - 1 {
		s.ok("alice", `{"op":"history"}`)
	}
	s.do("alice", `{"op":"history"}`) // The last of the burst, give or take rounding.
	s.ok("alice", `{"op":"leave"}`)
	s.ok("alice", `{"op":"join"}`)
	s.refused("alice", `{"op":"history"}`, schemas.CodeRateLimited)

	s.ok("alice", `{"op":"leave"}`)
	s.Advance((burstSeconds + 1) * time.Second)
	s.ok("bob", `{"op":"join"}`)
	s.ok("bob", `{"op":"leave"}`)
	equal(t, "tabs", len(s.world.tabs.open), 0)
}

func TestAPlayerSpawnsFewSolidsAndNoTriggers(t *testing.T) {
	s := newStage(t, "player_solids: true", "alice", "bob")
	for i := range DefaultLimits().MaxSolidsPerPlayer {
		s.ok("alice", fmt.Sprintf(`{"op":"spawn","entity":{"id":"b%d","pos":[9,0,9],"box":[1,1,1]}}`, i))
	}
	const solid, trigger = `{"op":"spawn","entity":{"box":[1,1,1]}}`, `{"op":"spawn","entity":{"trigger":[1,1,1]}}`
	equal(t, "limit", field(s.refused("alice", solid, schemas.CodeLimit), "limit").Text(), "max-solids-per-player")
	s.ok("alice", `{"op":"spawn","entity":{}}`)
	s.ok("bob", solid)
	s.ok("alice", `{"op":"despawn","entity":"b0"}`)
	s.ok("alice", solid)

	s.refused("alice", trigger, schemas.CodeForbidden)
	s.ok("service", trigger)
}

func TestAHeapThatIsPastItsContactBudgetStillTakesWhatItMeets(t *testing.T) {
	s := heap(t, 100, "contact: true, owner: alice")
	s.Advance(time.Second)
	s.ok("alice", `{"op":"spawn","entity":{"id":"tip","parent":"root","pos":[3,0,0],"contact":true}}`)
	s.ok("bob", `{"op":"spawn","entity":{"id":"puck","pos":[3,0,0],"contact":true}}`)
	s.Advance(2 * time.Second)
	ticks := 0
	for ; s.entity("puck").Owner == "bob" && ticks <= 20; ticks++ {
		s.drive("alice", fmt.Sprintf(`{"entity":"root","pos":[0,0,%g]}`, 0.0001*float64(ticks+1)))
		s.Advance(tick)
	}
	s.owns("alice", "puck")
	if ticks == 1 {
		t.Fatal("all 10,000 pairs of the heap were tested in one tick")
	}
}
