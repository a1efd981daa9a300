//go:build unix && !race

// The services run as processes of their own here, so the race detector would watch only the crowd,
// and slow it until it timed out. make test runs these tests without it.

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/schemas/geom"
)

func TestCrowdLosesNothingAsEachProcessIsKilledPausedAndRestarted(t *testing.T) {
	ids, files := worldsNamed(10)
	for i := range files {
		files[i] += "tick_rate: 10\n" // Five services and 200 predicting clients must fit on two cores.
	}
	d := deploy(t, 2, 3, files...)
	d.recordStaleWrites()
	bots := launchFleet(t, d.url, ids, *botCount, 400*time.Millisecond)
	if hosts := testkit.Query[string](d.brokers[0], `SELECT DISTINCT host FROM hiroba.worlds WHERE host IS NOT NULL`); len(hosts) < 2 {
		t.Errorf("the worlds are all on %v", hosts)
	}

	// Each fault lasts until the bots have done without the process.
	kill := func(s *testkit.Server) { s.Kill(); bots.awaitProgress(); s.Start() }
	restart := func(s *testkit.Server) { s.Stop(); bots.awaitProgress(); s.Start() }
	pause := func(s *testkit.Server) { s.Pause(); bots.awaitProgress(); s.Resume() }
	// Its players can only wait for a paused broker, but it must not hold up a change of host.
	pauseBroker := func(s *testkit.Server) { s.Pause(); d.busiest().Restart(); s.Resume() }
	hostFaults, brokerFaults := []func(*testkit.Server){kill, pause, restart}, []func(*testkit.Server){kill, pauseBroker, restart}

	for round := range max(1, *faultCount/8) {
		d.awaitLinks()
		expectSeamless(t, d.watch(ids), func() {
			for _, fault := range hostFaults {
				fault(d.busiest())
			}
		})
		for i, fault := range brokerFaults {
			d.awaitLinks()
			fault(d.brokers[(round+i)%2])
		}
	}
	bots.awaitProgress()
	bots.verify(d.brokers[0])
	if stale := testkit.Query[string](d.brokers[0], `TABLE stale_writes`); len(stale) > 0 {
		t.Errorf("hosts wrote to worlds that they had lost: %v", stale)
	}
}

// recordStaleWrites has Postgres note each write to a world by a process that does not hold it.
// It goes by the connection, so it does not rest on the epochs that it checks.
func (d *deployment) recordStaleWrites() {
	conn, err := pgx.Connect(d.t.Context(), d.brokers[0].DatabaseURL)
	testkit.Must(d.t, err)
	defer conn.Close(d.t.Context())
	_, err = conn.Exec(d.t.Context(), `
		CREATE TABLE stale_writes (world text);
		CREATE FUNCTION check_writer() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO stale_writes SELECT NEW.world WHERE NOT EXISTS (
				SELECT FROM hiroba_store.worlds w JOIN hiroba_store.hosts h ON h.id = w.host
				WHERE w.id = NEW.world AND h.session = current_setting('application_name'));
			RETURN NULL;
		END $$;
		CREATE CONSTRAINT TRIGGER check_writer AFTER INSERT OR UPDATE ON hiroba_store.entities
			INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION check_writer()`)
	testkit.Must(d.t, err)
}

// expectSeamless checks that watchers keep their feeds and places through some faults.
func expectSeamless(t *testing.T, watchers []*testkit.Player, faults func()) {
	t.Helper()
	places := func() (seen []geom.Vec3) {
		for _, watcher := range watchers {
			seen = append(seen, watcher.See("its world", nil).Entity("@"+watcher.ID).Pos)
		}
		return seen
	}
	before := places()
	faults()
	if after := places(); !slices.Equal(before, after) {
		t.Errorf("the watchers were at %v and are at %v", before, after)
	}
	for _, watcher := range watchers {
		watcher.Close()
	}
}

func TestCrowdOfAThousandIsSeatedAcrossHosts(t *testing.T) {
	d := deploy(t, 2, 2, sixteenSeats)
	seatCrowd(t, d.connectCrowd(1000))
	if seats := testkit.Query[int](d.brokers[0], `SELECT count(*)::int FROM hiroba.players WHERE present`); seats[0] != 1000 {
		t.Errorf("they hold %d seats", seats[0])
	}
}
