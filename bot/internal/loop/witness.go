package loop

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/verdicts"
)

// Anyone with write access can edit or delete the summary, but nobody can erase the timeline's event for
// an added label. So qaloop adds these labels after writing the record, and they bear witness to it.
const (
	attemptLabel   = "qa:attempt-"
	escalatedLabel = "qa:escalated"
	gateLabel      = "qa:gate"
)

// testimony is what the labels' events show, or what a record knows of the same things.
type testimony struct {
	attempts        int
	escalated, gate bool
}

func (t testimony) exceeds(known testimony) bool {
	return t.attempts > known.attempts || t.escalated && !known.escalated || t.gate && !known.gate
}

// witnessed gathers the labels that any of the accounts added.
func (e *evaluation) witnessed(accounts ...pull.Login) testimony {
	var t testimony
	for _, labeling := range e.pr.Labelings {
		if !slices.ContainsFunc(accounts, labeling.Actor.Is) {
			continue
		}
		label := strings.ToLower(labeling.Label)
		if number, ok := strings.CutPrefix(label, attemptLabel); ok {
			attempt, _ := strconv.ParseUint(number, 10, 15)
			t.attempts = max(t.attempts, int(attempt))
		}
		t.escalated = t.escalated || label == escalatedLabel
		t.gate = t.gate || label == gateLabel
	}
	return t
}

func (e *evaluation) known() testimony {
	var t testimony
	for _, entry := range e.record.Log {
		switch {
		case entry.Verdict != nil && entry.Verdict.Result == verdicts.Fail:
			t.attempts = max(t.attempts, entry.Verdict.Attempt)
		case entry.Rebuilt != nil:
			t.attempts, t.escalated = max(t.attempts, entry.Rebuilt.Attempts), t.escalated || entry.Rebuilt.Escalated
		}
		t.escalated = t.escalated || entry.Escalation != nil
		t.gate = t.gate || entry.Gate != nil
	}
	return t
}

// recall loads the record. One that was changed is rebuilt once the remaining comments have been read.
// The only error is a *record.NewerError.
func (e *evaluation) recall() error {
	i := slices.IndexFunc(e.pr.Comments, func(text pull.Comment) bool {
		return text.Source.Place == pull.InComment && text.Author.Is(e.pr.Self) && pull.IsSummary(text.Body) &&
			!slices.Contains(e.seen.Deleted, text.Source)
	})
	changed := &record.Entry{At: e.pr.ReadAt, Rebuilt: &record.Rebuilt{}}
	var err error
	if i >= 0 {
		e.summary = &e.pr.Comments[i]
		if e.summary.Tampered() {
			changed.By, changed.Rebuilt.Edited, err = e.summary.Editor, true, record.ErrDamaged
		} else {
			e.record, err = record.Decode(e.summary.Body)
		}
	}
	if err != nil && !errors.Is(err, record.ErrDamaged) {
		return err
	}
	if err != nil || e.witnessed(e.pr.Self).exceeds(e.known()) {
		e.changed = changed
	}
	return nil
}

// rebuildIfChanged restores what the labels show, and blocks. It runs after everything else is entered, so
// that no earlier command can clear the block. Labels that the Action added count against the App only
// now too: a repository that moves from one to the other loses nothing while the comments remain.
func (e *evaluation) rebuildIfChanged() {
	witnessed := e.witnessed(e.pr.Self, pull.ActionsBot)
	entry := e.changed
	if entry == nil && (e.configErr != nil || !witnessed.exceeds(e.known())) {
		return
	}
	if entry == nil {
		entry = &record.Entry{At: e.pr.ReadAt, Rebuilt: &record.Rebuilt{}}
	}
	if witnessed.gate && !e.known().gate {
		e.enter(&record.Entry{At: entry.At, Gate: &record.Gate{Passed: true}})
	}
	entry.Rebuilt.Attempts, entry.Rebuilt.Escalated = witnessed.attempts, witnessed.escalated
	e.enter(entry)
	if witnessed.escalated && e.labelled([]string{escalatedLabel}) {
		e.record.Issue.Open = true
		if e.tally.escalation == nil {
			e.enter(&record.Entry{At: entry.At, Escalation: &record.Escalation{}})
		}
	}
}

// planLabels adds each witness once, and keeps qa:escalated in step with the status.
func (e *evaluation) planLabels() LabelPlan {
	var plan LabelPlan
	add := func(label string) {
		// Adding a label that someone else put there first would leave no event.
		if e.labelled([]string{label}) {
			plan.Remove = append(plan.Remove, label)
		}
		plan.Add = append(plan.Add, label)
	}
	witnessed, known := e.witnessed(e.pr.Self, pull.ActionsBot), e.known()
	if known.attempts > witnessed.attempts {
		add(attemptLabel + strconv.Itoa(known.attempts))
	}
	if known.gate && !witnessed.gate {
		add(gateLabel)
	}
	escalated, shown := e.tally.escalation != nil && !e.overridden(), e.labelled([]string{escalatedLabel})
	if escalated && (!shown || !witnessed.escalated) {
		add(escalatedLabel)
	} else if shown && !escalated && known.escalated {
		plan.Remove = append(plan.Remove, escalatedLabel)
	}
	return plan
}
