//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hiroba/hiroba/internal/postgres"
	"github.com/hiroba/hiroba/internal/postgres/pgtest"
	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/schemas"
)

var faultCount = flag.Int("faults", 4, "how many faults the fault test causes; its long form has 50")

// ownPostgres is a server that a test may crash, and that waits for its disk as a real one does.
type ownPostgres struct {
	*postgres.Server
	t       testing.TB
	options postgres.Options
}

func startOwnPostgres(t testing.TB) *ownPostgres {
	p := &ownPostgres{t: t, options: postgres.Options{Dir: t.TempDir()}}
	p.start()
	t.Cleanup(func() { p.Stop() })
	address, err := url.Parse(p.URL)
	testkit.Must(t, err)
	p.options.Port, err = strconv.Atoi(address.Port())
	testkit.Must(t, err)
	return p
}

func (p *ownPostgres) start() {
	server, err := postgres.Start(p.t.Context(), p.options)
	testkit.Must(p.t, err)
	p.Server = server
}

// crash ends every process of the server at once, so that it must recover from its log.
func (p *ownPostgres) crash() {
	conn, err := pgx.Connect(p.t.Context(), p.URL)
	testkit.Must(p.t, err)
	defer conn.Close(p.t.Context())
	var pid int
	testkit.Must(p.t, conn.QueryRow(p.t.Context(), `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int`).Scan(&pid))
	testkit.Must(p.t, syscall.Kill(pid, syscall.SIGQUIT))
	p.Stop()
}

func TestNoAcknowledgedChangeIsLostOrAppliedTwice(t *testing.T) {
	t.Parallel()
	database := startOwnPostgres(t)
	relay := pgtest.NewRelay(t, database.URL)
	server := testkit.Spawn(t, testkit.Options{DatabaseURL: relay.URL, Worlds: []string{faultWorld("north"), faultWorld("south")}})
	bots := launchFleet(t, server.MQTT, []string{"north", "south"}, 20, 40*time.Millisecond)

	const memoryBound = 128 << 20
	var peak float64
	outage := func(begin, end func()) {
		watcher := server.Player("watcher").Join("north")
		defer watcher.Close()
		begin()
		expectLifeWithoutPostgres(t, server, watcher)
		peak = max(peak, server.Metric("go_memstats_sys_bytes"))
		end()
	}
	faults := []func(){
		func() { server.Kill(); server.Start() },
		func() { outage(relay.Cut, relay.Mend) },
		func() { outage(database.crash, database.start) },
		// Commits succeed and the server can't know it.
		func() { outage(relay.LoseAnswers, func() { relay.Cut(); relay.Mend() }) },
	}
	for i := range *faultCount {
		faults[i%len(faults)]()
		bots.awaitProgress()
	}
	bots.verify(server)
	if t.Logf("the server took at most %.0f MiB", peak/(1<<20)); peak > memoryBound {
		t.Errorf("that is over %d MiB", memoryBound>>20)
	}
}

// expectLifeWithoutPostgres checks that players still walk, and are told that nothing can be saved.
func expectLifeWithoutPostgres(t *testing.T, server *testkit.Server, watcher *testkit.Player) {
	t.Helper()
	testkit.Eventually(t, "the server to miss Postgres", func() bool { return server.Metric("hiroba_database_up") == 0 })
	if reply := watcher.Command(`{"op":"spawn","entity":{}}`); reply.Code != schemas.CodeUnavailable {
		t.Fatalf("a spawn during the outage got %s", reply.Body)
	}
	start := watcher.See("the world", nil).Entity("@watcher").Pos
	watcher.Send(schemas.KindInput, `{"move":[%v,0],"hold":12}`, math.Copysign(1, -start[0]))
	watcher.See("itself walk", func(s testkit.Snapshot) bool { return s.Entity("@watcher").Pos.Distance(start) > 2 })
}

func TestTwoServersNeverForkAWorld(t *testing.T) {
	t.Parallel()
	worlds := []string{faultWorld("plaza")}
	first := testkit.Spawn(t, testkit.Options{Worlds: worlds})
	alice := first.Player("alice").Join("plaza")
	alice.Do(`{"op":"spawn","entity":{"id":"before"}}`)

	second := testkit.Spawn(t, testkit.Options{Worlds: worlds, DatabaseURL: first.DatabaseURL})
	bob := second.Player("bob")
	bob.World = "plaza"
	if reply := bob.Command(`{"op":"join"}`); reply.Code != schemas.CodeUnavailable {
		t.Fatalf("the second server answered %s while the first was alive", reply.Body)
	}

	first.Pause()
	testkit.Eventually(t, "the second server to take over", func() bool { return bob.Command(`{"op":"join"}`).OK })
	bob.Do(`{"op":"spawn","entity":{"id":"after"}}`)
	// The first server finds this command in its socket when it wakes, and still thinks the world its own.
	alice.Send(schemas.KindCommand, `{"id":"stale","op":"spawn","entity":{"id":"stale"}}`)
	first.Resume()
	testkit.Eventually(t, "the first server to let go", func() bool { return first.Metric("hiroba_worlds") == 0 })

	for _, message := range alice.Inbox() {
		if testkit.Field(message.Body, "id").Text() == "stale" && testkit.Field(message.Body, "ok").Bool() {
			t.Errorf("the stale server acknowledged %s", message.Body)
		}
	}
	if got := testkit.Query[string](second, `SELECT id FROM hiroba.entities WHERE NOT id ^@ '@' ORDER BY id`); fmt.Sprint(got) != "[after before]" {
		t.Errorf("the world has %v", got)
	}
}
