package client_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hiroba/hiroba/broker/auth"
	"github.com/hiroba/hiroba/client"
	"github.com/hiroba/hiroba/internal/testkit"
	"github.com/hiroba/hiroba/schemas"
)

func TestARequestThatTheBrokerWouldHangUpOnIsNotSent(t *testing.T) {
	alice := enter(t, serve(t).MQTT, "alice")
	if err := alice.Say(t.Context(), schemas.Say{Text: strings.Repeat("a", 300_000)}); codeOf(err) != schemas.CodeLimit {
		t.Errorf("a huge line gives %v", err)
	}
	if _, err := alice.client.Join(t.Context(), "yard.#", client.JoinOptions{}); err == nil || errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("joining yard.# gives %v", err)
	}
	testkit.Must(t, alice.Do(t.Context(), schemas.OpHistory, (*schemas.Target)(nil), nil))
}

func TestAJoinPastTheSubscriptionLimitFailsAndAnEndedWorldMakesRoom(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, testkit.Options{Worlds: []string{yard, "id: attic"}, Args: []string{"--max-subscriptions=3"}})
	alice := enter(t, server.MQTT, "alice")
	_, err := alice.client.Join(t.Context(), "attic", client.JoinOptions{})
	testkit.Contains(t, fmt.Sprint(err), "max-subscriptions")
	testkit.Eventually(t, "alice to be out of the attic", func() bool {
		return len(testkit.Query[string](server, `SELECT id FROM hiroba.players WHERE world = 'attic' AND present`)) == 0
	})
	server.PlayerAs(auth.Identity{Player: "root", Role: schemas.RoleAdmin}).Join("yard").Do(`{"op":"kick","player":"alice"}`)
	testkit.Eventually(t, "room for the attic", func() bool {
		_, err := alice.client.Join(t.Context(), "attic", client.JoinOptions{})
		return err == nil
	})
}
