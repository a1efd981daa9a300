// Package filter matches MQTT topics against filters without allocating. Who may subscribe, and
// the locking of a Tree, are left to the caller.
package filter

import (
	"fmt"
	"slices"
	"strings"
)

// Check says why filter is not an MQTT topic filter, or returns nil.
func Check(filter string) error {
	for rest, more := filter, true; more; {
		var level string
		level, rest, more = strings.Cut(rest, "/")
		if filter == "" || len(level) > 1 && strings.ContainsAny(level, "+#") || level == "#" && more {
			return fmt.Errorf("%q is no topic filter: + and # stand for a whole level, and # comes last", filter)
		}
	}
	return nil
}

// Match reports whether a valid filter matches topic.
func Match(filter, topic string) bool {
	if isReserved(topic) && !isReserved(filter) {
		return false
	}
	for {
		want, filterRest, filterMore := strings.Cut(filter, "/")
		level, topicRest, topicMore := strings.Cut(topic, "/")
		switch {
		case want == "#":
			return true
		case want != "+" && want != level:
			return false
		case !topicMore:
			return !filterMore || filterRest == "#"
		case !filterMore:
			return false
		}
		filter, topic = filterRest, topicRest
	}
}

// MatchesBelow reports whether a valid filter matches any topic that has the levels of prefix and
// then more. A + in prefix stands for any level.
func MatchesBelow(filter, prefix string) bool {
	for level := range strings.SplitSeq(prefix, "/") {
		want, rest, more := strings.Cut(filter, "/")
		if want == "#" || !more || want != level && want != "+" && level != "+" {
			return want == "#"
		}
		filter = rest
	}
	return true
}

// isReserved reports whether MQTT hides the topic from filters that start with a wildcard.
func isReserved(topic string) bool { return strings.HasPrefix(topic, "$") }

// Tree holds values under filters. Its zero value is empty.
type Tree[T comparable] struct {
	values     []T
	named      map[string]*Tree[T]
	plus, hash *Tree[T]
}

// Add puts value under a valid filter.
func (t *Tree[T]) Add(filter string, value T) {
	for level := range strings.SplitSeq(filter, "/") {
		if t.child(level) == nil {
			t.setChild(level, new(Tree[T]))
		}
		t = t.child(level)
	}
	t.values = append(t.values, value)
}

// Remove takes value from under filter, along with the branches that this leaves empty.
func (t *Tree[T]) Remove(filter string, value T) (found bool) {
	level, rest, more := strings.Cut(filter, "/")
	child := t.child(level)
	if child == nil {
		return false
	}
	if more {
		found = child.Remove(rest, value)
	} else if i := slices.Index(child.values, value); i >= 0 {
		child.values, found = slices.Delete(child.values, i, i+1), true
	}
	if child.Empty() {
		t.setChild(level, nil)
	}
	return found
}

// Empty reports whether the tree holds nothing.
func (t *Tree[T]) Empty() bool {
	return len(t.values) == 0 && len(t.named) == 0 && t.plus == nil && t.hash == nil
}

// AppendMatches appends the values of every filter that matches topic.
func (t *Tree[T]) AppendMatches(matches []T, topic string) []T {
	return t.appendMatches(matches, topic, !isReserved(topic))
}

func (t *Tree[T]) appendMatches(matches []T, topic string, wildcards bool) []T {
	level, rest, more := strings.Cut(topic, "/")
	children := [2]*Tree[T]{t.named[level]}
	if wildcards {
		matches = t.hash.appendValues(matches)
		children[1] = t.plus
	}
	for _, child := range children {
		switch {
		case child == nil:
		case more:
			matches = child.appendMatches(matches, rest, true)
		default:
			matches = child.hash.appendValues(child.appendValues(matches)) // a/# matches a.
		}
	}
	return matches
}

func (t *Tree[T]) appendValues(matches []T) []T {
	if t == nil {
		return matches
	}
	return append(matches, t.values...)
}

func (t *Tree[T]) child(level string) *Tree[T] {
	switch level {
	case "+":
		return t.plus
	case "#":
		return t.hash
	}
	return t.named[level]
}

func (t *Tree[T]) setChild(level string, child *Tree[T]) {
	switch {
	case level == "+":
		t.plus = child
	case level == "#":
		t.hash = child
	case child == nil:
		delete(t.named, level)
	case t.named == nil:
		t.named = map[string]*Tree[T]{level: child}
	default:
		t.named[level] = child
	}
}
