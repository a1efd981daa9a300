package main

import (
	"os"
	"testing"

	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/schemas"
)

func TestTheBotGreetsWalksAndLeaves(t *testing.T) {
	server := testkit.Serve(t, testkit.Options{})
	watcher := server.Player("watcher").Join("lobby")
	os.Args = []string{"go-bot", server.MQTT}
	done := make(chan struct{})
	go func() { defer close(done); main() }()

	watcher.Await(schemas.KindChat, func(line schemas.Value) bool { return testkit.Field(line, "from").Text() == "gopher" })
	watcher.See("the bot walk", func(s testkit.Snapshot) bool { return s.Entity("@gopher").Vel.Length() > 3 })
	<-done
	watcher.See("the bot gone", func(s testkit.Snapshot) bool { return s.Entity("@gopher").ID == "" })
}
