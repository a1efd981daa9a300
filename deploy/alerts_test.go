package deploy

import (
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/hiroba/hiroba/internal/testkit"
)

func TestAlertsAndTheManualNameOnlyMetricsThatExist(t *testing.T) {
	t.Parallel()
	// Room for the world service and one player, so that a second is counted as turned away.
	broker := testkit.Serve(t, testkit.Options{Command: "broker", Args: []string{"--max-connections=2"}})
	world := testkit.Serve(t, testkit.Options{Command: "world", Brokers: []*testkit.Server{broker}})
	broker.Player("alice").Join("lobby")
	if _, err := broker.Login("bob", ""); err == nil {
		t.Fatal("a full broker let bob in")
	}
	var exposed string
	for _, service := range []*testkit.Server{broker, world} {
		exposed += service.Request(http.MethodGet, "/metrics", "", "").Body
	}

	series := regexp.MustCompile(`\b(hiroba|process)_\w+(\{cause="[^"]*"\})?`)
	for _, file := range []string{"prometheus/alerts.yaml", "../docs/operations.md"} {
		text, err := os.ReadFile(file)
		testkit.Must(t, err)
		names := series.FindAllString(string(text), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, name := range names {
			const role = "hiroba_analyst"
			if name != role && !regexp.MustCompile(`(?m)^(# TYPE )?`+regexp.QuoteMeta(name)+`[ {]`).MatchString(exposed) {
				t.Errorf("%s names %s, which no service exposes", file, name)
			}
		}
	}
}
