package filter_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hiroba/hiroba/internal/bus/filter"
)

func ExampleTree() {
	var tree filter.Tree[string]
	tree.Add("world/+/all/#", "public")
	tree.Add("world/plaza/all/chat/#", "chat") // It matches its parent too.
	tree.Add("time/#", "time")
	fmt.Println(tree.AppendMatches(nil, "world/plaza/all/chat"))
	// Output: [chat public]
}

// matchesBySpec is section 4.7 of the MQTT specification as a regular expression.
func matchesBySpec(topicFilter, topic string) bool {
	if strings.HasPrefix(topic, "$") && strings.IndexAny(topicFilter, "+#") == 0 {
		return false
	}
	pattern := strings.NewReplacer(`\+`, `[^/]*`, `/#`, `(/.*)?`, `#`, `.*`).Replace(regexp.QuoteMeta(topicFilter))
	return regexp.MustCompile(`^(?s:` + pattern + `)$`).MatchString(topic)
}

func levels(choices ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(choices), 1, 4), func(l []string) string { return strings.Join(l, "/") })
}

func TestMatchAndTreeFollowTheSpecification(t *testing.T) {
	valid := levels("a", "b", "", "$a", "+", "#").Filter(func(f string) bool { return filter.Check(f) == nil })
	rapid.Check(t, func(t *rapid.T) {
		filters := rapid.SliceOfN(valid, 1, 20).Draw(t, "filters")
		topic := levels("a", "b", "", "$a").Draw(t, "topic")
		var tree filter.Tree[int]
		var want []int
		for i, f := range filters {
			tree.Add(f, i)
			if matchesBySpec(f, topic) {
				want = append(want, i)
			}
			if filter.Match(f, topic) != matchesBySpec(f, topic) {
				t.Fatalf("Match(%q, %q) is wrong", f, topic)
			}
		}
		for i, f := range filters {
			if got := slices.Sorted(slices.Values(tree.AppendMatches(nil, topic))); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
			tree.Remove(f, i)
			want = slices.DeleteFunc(want, func(n int) bool { return n == i })
		}
		if !tree.Empty() {
			t.Fatal("branches were left behind")
		}
	})
}

func TestMatchesBelowAgreesWithTheTopicsThere(t *testing.T) {
	valid := levels("a", "b", "+", "#").Filter(func(f string) bool { return filter.Check(f) == nil })
	rapid.Check(t, func(t *rapid.T) {
		f := valid.Draw(t, "filter")
		below := []string{"a/a/a", "a/a/b", "a/b/a", "a/b/b"}
		for _, topic := range below {
			below = append(below, topic+"/a", topic+"/b")
		}
		want := slices.ContainsFunc(below, func(topic string) bool { return matchesBySpec(f, topic) })
		if got := filter.MatchesBelow(f, "a/+"); got != want {
			t.Fatalf("got %v", got)
		}
	})
}

func TestCheckRefusesMisplacedWildcards(t *testing.T) {
	for _, bad := range []string{"", "a+", "a/#/b", "#/", "a#", "++"} {
		if filter.Check(bad) == nil {
			t.Errorf("%q passed", bad)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add("r/+/#", "r/x")
	f.Add("#", "$presence")
	f.Fuzz(func(t *testing.T, topicFilter, topic string) {
		if filter.Check(topicFilter) != nil {
			return
		}
		var tree filter.Tree[int]
		tree.Add(topicFilter, 1)
		if matches := tree.AppendMatches(nil, topic); len(matches) > 1 || len(matches) == 1 != filter.Match(topicFilter, topic) {
			t.Fatalf("the tree found %v, and Match disagrees", matches)
		}
	})
}
