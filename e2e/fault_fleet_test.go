package e2e

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/client"
	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/schemas"
)

// fleet is a crowd of bots that walk, and make durable changes without a break. The client library
// repeats a command until it is answered, so whatever fails, every change must be acknowledged in
// the end, and SQL must then hold each exactly once.
type fleet struct {
	t      testing.TB
	bots   []*worker
	halt   chan struct{}
	active errgroup.Group
}

// worker is one bot and its record of what it was told had happened.
type worker struct {
	id    string
	world *client.World
	// acknowledged counts its commands, and joins its joins.
	acknowledged, joins atomic.Int64
	failure             atomic.Pointer[error]
	// Each line is as the query of the same name in verify writes it.
	entities, transfers, chat []string
}

// faultWorld keeps players for longer than any fault lasts.
func faultWorld(id string) string { return "id: " + id + "\ngrace_seconds: 120\nview_radius: 10\n" }

// launchFleet spreads bots over worlds. Each rests for the given time between commands.
func launchFleet(t testing.TB, url string, worlds []string, bots int, rest time.Duration) *fleet {
	f := &fleet{t: t, halt: make(chan struct{})}
	var joining errgroup.Group
	joining.SetLimit(32)
	for i := range bots {
		bot := &worker{id: fmt.Sprint("bot", i)}
		f.bots = append(f.bots, bot)
		options := client.Options{URL: url, Token: testkit.Token(t, auth.Identity{Player: bot.id})}
		joining.Go(func() error { return bot.join(t, options, worlds[i%len(worlds)]) })
	}
	testkit.Must(t, joining.Wait())
	for _, bot := range f.bots {
		f.active.Go(func() error { return bot.work(t.Context(), f.halt, rest) })
	}
	f.awaitProgress()
	return f
}

func (w *worker) join(t testing.TB, options client.Options, world string) error {
	c, err := client.Connect(t.Context(), options)
	if err != nil {
		return err
	}
	t.Cleanup(c.Close)
	w.world, err = c.Join(t.Context(), world, client.JoinOptions{Rate: 5, On: client.Handlers{
		State: func(_ *client.World, state client.State) {
			if state == client.Joined {
				w.joins.Add(1)
			}
		},
	}})
	return err
}

func (w *worker) work(ctx context.Context, halt <-chan struct{}, rest time.Duration) error {
	for round := 0; ; round++ {
		w.world.Steer(client.Controls{Move: [2]float64{math.Sin(float64(round)), math.Cos(float64(round))}})
		for _, step := range w.round(ctx, round) {
			if err := step(); err != nil {
				err = fmt.Errorf("%s, round %d: %w", w.id, round, err)
				w.failure.Store(&err)
				return err
			}
			w.acknowledged.Add(1)
			select {
			case <-halt:
				return nil
			case <-time.After(rest):
			}
		}
	}
}

// round is the life of one entity. A spawn or a line of chat that is applied twice shows in SQL,
// and any other step that is would be refused.
func (w *worker) round(ctx context.Context, round int) []func() error {
	var thing schemas.Owned
	props := schemas.Props{"round": schemas.ValueOf(round)}
	changed := func(owned schemas.Owned, err error) error {
		thing = owned
		w.transfers = append(w.transfers, fmt.Sprint(w.world.ID(), " ", owned.Entity, " ", owned.OwnerEpoch, " ", owned.Owner))
		return err
	}
	noteEntity := func(err error) error {
		w.entities[len(w.entities)-1] = fmt.Sprint(w.world.ID(), " ", thing.Entity, " ", thing.Owner, " ", props["round"])
		return err
	}
	steps := []func() error{
		func() error {
			w.entities = append(w.entities, "")
			return noteEntity(changed(w.world.Spawn(ctx, schemas.Entity{Props: props})))
		},
		func() error { return noteEntity(changed(w.world.Release(ctx, thing.Entity))) },
		func() error { return noteEntity(changed(w.world.Take(ctx, thing.Entity))) },
		func() error {
			props = schemas.Props{"round": schemas.ValueOf(-1 - round)}
			return noteEntity(w.world.Set(ctx, schemas.Set{Target: schemas.Target{Entity: thing.Entity}, Props: props}))
		},
		func() error {
			w.chat = append(w.chat, fmt.Sprint(w.id, " ", round))
			return w.world.Say(ctx, schemas.Say{Text: fmt.Sprint(round), Nearby: true})
		},
	}
	if round%16 == 0 {
		return steps // Some entities stay, so that a lost one would be missed.
	}
	return append(steps, func() error {
		w.entities = w.entities[:len(w.entities)-1]
		return w.world.Despawn(ctx, thing.Entity)
	})
}

// awaitProgress waits until every bot has been answered anew.
func (f *fleet) awaitProgress() {
	f.t.Helper()
	var before []int64
	for _, bot := range f.bots {
		before = append(before, bot.acknowledged.Load())
	}
	for i, bot := range f.bots {
		testkit.Eventually(f.t, bot.id+" to be answered", func() bool {
			if err := bot.failure.Load(); err != nil {
				f.t.Fatal(*err)
			}
			// The first answer may have been on its way already.
			return bot.acknowledged.Load() > before[i]+1
		})
	}
}

// verify stops the bots, and holds SQL to what they were told.
func (f *fleet) verify(database *testkit.Server) {
	f.t.Helper()
	close(f.halt)
	testkit.Must(f.t, f.active.Wait())
	var entities, transfers, chat, avatars []string
	var acknowledged int64
	for _, bot := range f.bots {
		entities, transfers, chat = append(entities, bot.entities...), append(transfers, bot.transfers...), append(chat, bot.chat...)
		avatars, acknowledged = append(avatars, schemas.AvatarID(bot.id)), acknowledged+bot.acknowledged.Load()
	}
	for query, want := range map[string][]string{
		`SELECT format('%s %s %s %s', world, id, owner, props->'round') FROM hiroba.entities WHERE creator IS NOT NULL`:       entities,
		`SELECT format('%s %s %s %s', world, entity, owner_epoch, owner) FROM hiroba.ownership_log WHERE reason <> 'despawn'`: transfers,
		`SELECT format('%s %s', sender, text) FROM hiroba.chat`:                                                               chat,
		`SELECT id FROM hiroba.entities WHERE id ^@ '@bot'`:                                                                   avatars,
	} {
		if lost, extra := differ(want, testkit.Query[string](database, query)); len(lost)+len(extra) > 0 {
			f.t.Errorf("%s\nof %d rows, %d are lost: %q\nand %d are extra: %q",
				query, len(want), len(lost), lost[:min(5, len(lost))], len(extra), extra[:min(5, len(extra))])
		}
	}
	f.t.Logf("%d changes were acknowledged", acknowledged)
}

// differ compares two lists whose order does not matter, but whose repeats do.
func differ(want, got []string) (lost, extra []string) {
	surplus := map[string]int{}
	for _, row := range got {
		surplus[row]++
	}
	for _, row := range want {
		surplus[row]--
	}
	for row, count := range surplus {
		lost, extra = append(lost, slices.Repeat([]string{row}, max(0, -count))...), append(extra, slices.Repeat([]string{row}, max(0, count))...)
	}
	return lost, extra
}
