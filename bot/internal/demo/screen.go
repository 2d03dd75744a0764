package demo

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

// screen is what GitHub shows after a scene, for a terminal.
func screen(number int, scene scene, pr *githubsim.Pull) string {
	var b strings.Builder
	status := pr.Status("qaloop")
	fmt.Fprintf(&b, "\n%d. %s\n\n   check   qaloop: %s · %s\n", number, scene.title, status.State, status.Description)
	if labels := pr.Labels(); len(labels) > 0 {
		fmt.Fprintf(&b, "   labels  %s\n", strings.Join(labels, ", "))
	}
	for _, issue := range pr.Repo().Issues() {
		fmt.Fprintf(&b, "   issue   #%d is %s\n", issue.Number(), map[bool]string{true: "open", false: "closed"}[issue.IsOpen()])
	}
	for _, comment := range pr.Comments() {
		if scene.summary && pull.IsSummary(comment.Body()) {
			frame(&b, "The summary comment", comment.Body())
		}
	}
	for _, issue := range pr.Repo().Issues() {
		if scene.issue {
			frame(&b, issue.Title(), issue.Body())
		}
	}
	return b.String()
}

var (
	unseen    = regexp.MustCompile(`(?m)<!--.*?-->|</?(?:a|details|summary)\b[^>]*>|\*\*|&zwj;|^\|[-|]+\|\n`)
	link      = regexp.MustCompile(`\[((?:\[bot\]|[^\[\]\n])*)\]\(https://[^)]*\)`)
	backslash = regexp.MustCompile(`\\(.)`)
	gaps      = regexp.MustCompile(`\n{3,}`)
)

// frame prints Markdown without the parts that GitHub would not show.
func frame(b *strings.Builder, title, markdown string) {
	text := link.ReplaceAllString(unseen.ReplaceAllString(markdown, ""), "$1")
	text = html.UnescapeString(backslash.ReplaceAllString(gaps.ReplaceAllString(text, "\n\n"), "$1"))
	fmt.Fprintf(b, "\n   ┌─ %s\n", title)
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		fmt.Fprintln(b, strings.TrimRight("   │ "+line, " "))
	}
	fmt.Fprintln(b, "   └─")
}
