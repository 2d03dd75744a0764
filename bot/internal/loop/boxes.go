package loop

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/internal/markdown"
)

// A Box is one choice in the escalation issue.
type Box struct {
	Resolution record.Resolution
	Label      string
}

// Boxes are the choices in order. Accept is last, so that all the text beneath it is its limitations.
var Boxes = []Box{
	{record.Reassign, "Reassign to a different specialist"},
	{record.Decompose, "Decompose into smaller tasks"},
	{record.Revise, "Revise the approach"},
	{record.Accept, "Accept the current state, with its limitations documented"},
}

// RoundMarker ties an issue's body to one request for a decision, so that an old tick decides nothing.
func RoundMarker(round string) string { return "<!-- qaloop:round " + round + " -->" }

// IssuePlan is what the escalation issue should show.
type IssuePlan struct {
	// Current is the issue as it stands. It is nil if there is none, or nothing needs doing to it.
	Current *pull.Issue
	// Open means that a decision is awaited, and Round names that request.
	Open  bool
	Round string
	// Close means that the wait is over. Decision ended it, unless the pull request was closed.
	Close    bool
	Decision *record.Entry
	// Refusal says why the ticked boxes do not count and must be cleared.
	Refusal *Refusal
	// NeedsLimitations means that Accept is ticked with nothing written beneath it.
	NeedsLimitations bool
}

// A Refusal answers a tick.
type Refusal struct {
	At  time.Time
	Why string
}

// ticks is what an issue's boxes say.
type ticks struct {
	resolutions []record.Resolution
	limitations string
}

func readTicks(body string) ticks {
	var t ticks
	lines, _ := markdown.Lines(body) // a body past the limits shows no ticks
	for i, line := range lines {
		for _, box := range Boxes {
			if line.Box != markdown.Ticked || !strings.HasPrefix(markdown.Fold(line.Text), markdown.Fold(box.Label)) {
				continue
			}
			if !slices.Contains(t.resolutions, box.Resolution) {
				t.resolutions = append(t.resolutions, box.Resolution)
			}
			if box.Resolution == record.Accept {
				_, sameLine, _ := strings.Cut(line.Text, box.Label)
				t.limitations = strings.TrimLeft(sameLine+" "+reasonBeneath(lines[i+1:]), " :,.—–-")
			}
		}
	}
	t.limitations = strings.TrimSpace(t.limitations)
	return t
}

func (e *evaluation) awaitsDecision() bool {
	return e.tally.escalation != nil && !e.overridden() && !e.pr.Closed && e.pr.IssuesEnabled
}

// round changes with every escalation and decision.
func (e *evaluation) round() string {
	turns := e.tally.turns
	if len(turns) == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", len(turns), turns[len(turns)-1].At.Unix())
}

// issue returns the escalation issue, nil if there is none, or asks for it.
func (e *evaluation) issue() *pull.Issue {
	issue := e.pr.Facts.Issue
	if issue == nil {
		e.out.Needs.Issue = &pull.IssueQuery{Number: e.record.Issue.Number, Marker: pull.IssueMarker(e.pr.Ref.Number)}
	}
	if issue == nil || issue.Number == 0 {
		return nil
	}
	return issue
}

// readBoxes turns a maintainer's tick into a decision.
func (e *evaluation) readBoxes() {
	if !e.awaitsDecision() || !e.record.Issue.Open {
		return
	}
	issue := e.issue()
	if issue == nil || !strings.Contains(issue.Body, RoundMarker(e.round())) {
		return
	}
	ticked := readTicks(issue.Body)
	if len(ticked.resolutions) == 0 {
		return
	}
	tick, refusal := e.ticker(issue, ticked)
	accept := slices.Contains(ticked.resolutions, record.Accept)
	entry := &record.Entry{At: tick.At, By: tick.Editor, Decision: &record.Decision{Resolutions: ticked.resolutions}}
	switch {
	case refusal != "":
	case !accept:
		entry.Decision.Action, entry.Decision.Attempts = record.Retry, e.config.MaxAttempts
	case len(ticked.resolutions) > 1:
		refusal = "Accept ends the work, and the other boxes continue it. Tick one or the other."
	case ticked.limitations == "":
		e.out.Issue.NeedsLimitations = true
		return
	default:
		var proven bool
		if entry.Commit, proven = e.provenHead(tick.At); !proven || entry.Commit != e.pr.Head {
			refusal = fmt.Sprintf("the head may have moved since. Look at `%s`, then tick it again.", e.pr.Head.Short())
		}
		entry.Decision.Action, entry.Decision.Reason = record.Override, clip(ticked.limitations, maxParagraph)
	}
	if refusal != "" {
		e.out.Issue.Refusal = &Refusal{At: tick.At, Why: refusal}
		return
	}
	round := e.round()
	e.later(tick.At, func() {
		if e.round() == round { // no command has decided first
			e.enter(entry)
		}
	})
}

// ticker finds the maintainer's edit that the ticks can be traced to. An event says who ticked. Without
// one, GitHub says only who edited, so every edit since qaloop's own must be a maintainer's.
func (e *evaluation) ticker(issue *pull.Issue, ticked ticks) (tick pull.Edit, refusal string) {
	for _, edit := range e.seen.IssueEdits {
		after := readTicks(edit.After)
		if edit.Issue == issue.Number && strings.Contains(edit.After, RoundMarker(e.round())) &&
			len(readTicks(edit.Before).resolutions) == 0 && slices.Equal(after.resolutions, ticked.resolutions) &&
			after.limitations == ticked.limitations && !edit.At.Before(tick.At) {
			tick = pull.Edit{At: edit.At, Editor: edit.Editor}
		}
	}
	if e.maintainer(tick.Editor) {
		return tick, ""
	}

	edits := issue.Edits
	for i, edit := range issue.Edits {
		if edit.Editor.Is(e.pr.Self) {
			edits = issue.Edits[i+1:]
		}
	}
	if len(edits) == 0 && tick.At.IsZero() {
		return tick, "GitHub does not show who ticked it. A maintainer must tick it again."
	}
	if !tick.At.IsZero() {
		edits = append([]pull.Edit{tick}, edits...)
	}
	for _, tick = range edits {
		if !e.maintainer(tick.Editor) {
			return tick, fmt.Sprintf("%s edited this issue, and %s", who(tick.Editor), e.whyNoMaintainer(tick.Editor))
		}
	}
	return tick, ""
}

func (e *evaluation) planIssue() IssuePlan {
	plan := e.out.Issue
	plan.Round = e.round()
	switch {
	case e.awaitsDecision():
		plan.Open, e.record.Issue.Open = true, true
	case e.record.Issue.Open && e.pr.IssuesEnabled:
		plan.Close = true
		if decisions := e.tally.decisions; len(decisions) > 0 && (e.tally.escalation == nil || e.overridden()) {
			plan.Decision = decisions[len(decisions)-1]
		}
	default:
		return plan
	}
	plan.Current = e.issue()
	return plan
}

// Ticked reports whether any of the boxes is ticked in an issue's body.
func Ticked(body string) bool { return len(readTicks(body).resolutions) > 0 }
