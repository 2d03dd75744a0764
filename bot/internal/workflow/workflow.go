// Package workflow writes the GitHub Actions workflows that run qaloop.
package workflow

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode"
)

// DefaultAction is the action that a workflow uses unless told otherwise.
const DefaultAction = "qaloop/qaloop@main"

// Options adapt the workflows to a repository.
type Options struct {
	// Action is OWNER/REPO@REF.
	Action string
	// Forks adds the relay for pull requests from forks.
	Forks bool
	// Labels are the configuration's own words that introduce a document.
	Labels []string
}

// A File is a text and its slash-separated path in the repository.
type File struct {
	Path string
	Text string
}

var (
	//go:embed qaloop.yml.tmpl
	mainSource   string
	mainTemplate = template.Must(template.New("qaloop.yml").Delims("<%", "%>").Parse(mainSource))

	//go:embed relay.yml
	relay string
)

var actionForm = regexp.MustCompile(`^[A-Za-z0-9][\w-]*(/[\w.-]+)+@\w[\w./+-]*$`)

// Files returns the workflows, the main one first.
func Files(options Options) ([]File, error) {
	if !actionForm.MatchString(options.Action) {
		return nil, fmt.Errorf("the action must be OWNER/REPO@REF, such as %s", DefaultAction)
	}
	var text strings.Builder
	err := mainTemplate.Execute(&text, struct {
		Options
		Words [][]string
	}{options, slices.Collect(slices.Chunk(words(options.Labels), 2))})
	if err != nil {
		return nil, fmt.Errorf("write the workflow: %w", err)
	}
	files := []File{{".github/workflows/qaloop.yml", text.String()}}
	if options.Forks {
		files = append(files, File{".github/workflows/qaloop-relay.yml", relay})
	}
	return files, nil
}

// words returns words of which every document and command holds at least one. A label is known by its
// longest word: that survives markup inside the label, and needs no escaping in an expression.
func words(labels []string) []string {
	words := []string{"qa", "verdict", "gate", "escalation", "handoff", "status"}
	for _, label := range labels {
		parts := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
		covered := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(label), word) })
		if !covered && len(parts) > 0 {
			words = append(words, slices.MaxFunc(parts, func(a, b string) int { return cmp.Compare(len(a), len(b)) }))
		}
	}
	return words
}
