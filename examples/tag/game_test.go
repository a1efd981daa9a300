package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hiroba/hiroba/schemas"
	"github.com/hiroba/hiroba/schemas/geom"
	"github.com/hiroba/hiroba/worldsvc"
)

// play starts a round, with whoever is it at the origin and the other 3 m along Z.
func play(t *testing.T) (sandbox *worldsvc.Sandbox, it, runner *worldsvc.Player) {
	worlds, err := schemas.ReadWorlds("arena.yaml")
	if err != nil {
		t.Fatal(err)
	}
	sandbox = worldsvc.NewSandbox(worlds[0], newGame)
	it, runner = sandbox.Join("alice"), sandbox.Join("bob")
	sandbox.Advance(time.Second)
	if state(sandbox).It != it.ID() {
		it, runner = runner, it
	}
	if it.Teleport(geom.Vec3{}) != nil || runner.Teleport(geom.Vec3{0, 0, 3}) != nil {
		t.Fatal("the players could not be placed")
	}
	sandbox.Advance(time.Second)
	return sandbox, it, runner
}

func state(sandbox *worldsvc.Sandbox) (now round) {
	sign, _ := sandbox.World().Entity(board)
	report(sign.Props["round"].Decode(&now))
	return now
}

func shoot(t *testing.T, sandbox *worldsvc.Sandbox, p *worldsvc.Player, millisAgo float64, want string) {
	t.Helper()
	reply := sandbox.Command(p.ID(), fmt.Sprintf(`{"op":"tag","direction":[0,0,1],"time":%f}`, sandbox.World().Now()-millisAgo))
	if !strings.Contains(string(reply), want) {
		t.Fatalf("got %s, want %s", reply, want)
	}
}

func TestATagCountsWhereTheRunnerWasDrawn(t *testing.T) {
	sandbox, it, runner := play(t)
	shoot(t, sandbox, runner, 0, "not_it")
	sandbox.Send(runner.ID(), schemas.KindInput, `{"move":[1,0],"hold":40}`)
	sandbox.Advance(300 * time.Millisecond)
	shoot(t, sandbox, it, 0, "missed")
	shoot(t, sandbox, it, 300, "tagged")

	sandbox.Advance(time.Minute)
	if it.Data("tags").Number() != 1 || it.Data("wins").Number() != 1 || runner.Data("wins") != "" {
		t.Fatalf("tags %s and wins %s against wins %s", it.Data("tags"), it.Data("wins"), runner.Data("wins"))
	}
}

func TestTheRewindIsCapped(t *testing.T) {
	sandbox, it, runner := play(t)
	sandbox.Send(runner.ID(), schemas.KindInput, `{"move":[1,0],"hold":40}`)
	sandbox.Advance(time.Second)
	shoot(t, sandbox, it, 1000, "missed")
}

func TestARoundEndsWhenNobodyIsLeftToChase(t *testing.T) {
	sandbox, it, _ := play(t)
	sandbox.Command(it.ID(), `{"op":"leave"}`)
	sandbox.Advance(time.Second)
	if now := state(sandbox); now.It != "" || now.Number != 1 {
		t.Fatalf("the round is %+v", now)
	}
}
