package config

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Patterns are globs for paths or branches. "*" stays within a folder and "**" crosses folders. A pattern
// with no wildcard covers the file or folder of that name, and all beneath it. An accent matches however it is composed.
type Patterns []string

// Match reports whether any pattern covers name.
func (p Patterns) Match(name string) bool {
	name = norm.NFC.String(name)
	return slices.ContainsFunc(p, func(pattern string) bool { return covers(norm.NFC.String(pattern), name) })
}

func covers(pattern, name string) bool {
	literal := strings.TrimSuffix(pattern, "/")
	if rest, ok := strings.CutPrefix(name, literal); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	wildcard := strings.IndexAny(pattern, `*?[{\`)
	if wildcard < 0 || !strings.HasPrefix(name, strings.TrimSuffix(pattern[:wildcard], "/")) {
		return false
	}
	if literal != pattern {
		pattern += "**"
	}
	return doublestar.MatchUnvalidated(pattern, name)
}
