package view

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/loop"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/reconcile"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/bot/internal/server/store"
	"github.com/qaloop/qaloop/verdicts"
)

// The causes that a listing can have besides those of package loop.
const (
	Merged loop.Cause = "merged"
	Closed loop.Cause = "closed"
	// HeldBack means that the status is worse than this pull request's own result, as when it shares its head.
	HeldBack loop.Cause = "held-back"
)

// maxName keeps the searched text well inside what PostgreSQL can index.
const maxName = 256

// Save stores what an evaluation found. Its pull request must be stored already.
func Save(ctx context.Context, db *store.DB, result reconcile.Result) error {
	pr, d := result.PR, result.Decision
	// The console must never look better than the status does.
	if status := result.Status; !pr.Closed && loop.Severity(status.State) > loop.Severity(d.State()) {
		held := loop.Reason{State: status.State, Cause: HeldBack, Brief: status.Description, Why: status.Description}
		d.Reasons = append([]loop.Reason{held}, d.Reasons...)
	}
	detail := detailOf(pr, d)
	stored, err := json.Marshal(detail)
	if err != nil {
		return err
	}
	v := store.View{
		Listing: store.Listing{
			Ref: pr.Ref, Standing: standingOf(d), Cause: string(d.Cause()), Brief: Line(d.Reasons[0].Brief),
			Title: clip(Line(pr.Title), maxName), Author: account(pr.Author), WaitsFor: clip(Line(waitsFor(pr, d)), maxName/2),
			Since: detail.Timeline[len(detail.Timeline)-1].At, Failed: d.Attempt, Allowed: allowed(d),
		},
		SeenAt: pr.ReadAt, Detail: string(stored),
	}
	v.Attempts, v.JudgedAt = attempts(d)
	switch {
	case pr.Closed:
		v.Standing, v.Cause, v.WaitsFor, v.Stage = store.Closed, string(Closed), "", string(Closed)
		if pr.Merged {
			v.Cause = string(Merged)
		}
	case v.Standing == store.Escalated:
		// No push ends this wait, and only a decision can begin another.
		v.Stage, v.Since = fmt.Sprint("escalated ", len(d.Decisions)), cmp.Or(stoppedAt(d), v.Since)
	default:
		v.Stage = fmt.Sprint(v.Cause, " ", pr.Head, " ", v.WaitsFor)
	}
	return db.SaveView(ctx, v)
}

// SaveUnfinished is [Save] for an evaluation that failed.
func SaveUnfinished(ctx context.Context, db *store.DB, result reconcile.Result) error {
	if result.PR == nil {
		return saveUnread(ctx, db, result)
	}
	// The result holds the status that was wanted, and the snapshot the one that stands.
	if posted := result.PR.Status; posted == nil || posted.State != result.Status.State {
		result.Status = pull.Status{State: pull.Error, Description: "Could not write the status on GitHub. qaloop tries again; the server's log has the cause."}
	}
	return Save(ctx, db, result)
}

// saveUnread keeps what the last complete read showed, if there was one.
func saveUnread(ctx context.Context, db *store.DB, result reconcile.Result) error {
	cause, brief := string(loop.ReadFailed), Line(result.Status.Description)
	switch _, _, err := db.View(ctx, result.Ref); {
	case errors.Is(err, store.ErrNoView):
		return db.SaveView(ctx, store.View{
			Listing: store.Listing{
				Ref: result.Ref, Standing: store.Broken, Cause: cause, Brief: brief, Title: "Not read yet", WaitsFor: "GitHub", Since: time.Now(),
			},
			Detail: fmt.Sprintf(`{"version": %d}`, version),
		})
	case err != nil, result.Head == "": // with no head, the status was left as it was
		return err
	}
	return db.BreakView(ctx, result.Ref, cause, brief)
}

func standingOf(d loop.Decision) store.Standing {
	switch {
	case d.Cause() == loop.Escalated, d.Cause() == loop.RecordChanged:
		return store.Escalated
	case d.State() == pull.Failure:
		return store.Failing
	case d.State() == pull.Pending:
		return store.Waiting
	case d.State() == pull.Success:
		return store.Passing
	}
	return store.Broken
}

// waitsFor names whoever must act next, if anyone.
func waitsFor(pr *pull.Snapshot, d loop.Decision) string {
	switch d.Cause() {
	case loop.Passed, loop.Overridden, loop.OutOfScope, HeldBack:
		return ""
	case loop.Failed, loop.GateFailed:
		return cmp.Or(atWork(pr, d), account(pr.Author))
	case loop.Held, loop.EvidenceFalse, loop.RuleBroken:
		return cmp.Or(atWork(pr, d), account(authorOf(d, d.Reasons[0].Source, pr.Author)))
	case loop.TaskOpen, loop.NoPass:
		return cmp.Or(atWork(pr, d), "a reviewer")
	case loop.RoleAwaited:
		return strings.Join(each(d.Awaited, func(r config.RequiredReviewer) string { return r.Role }), ", ")
	case loop.GateAwaited:
		return cmp.Or(atWork(pr, d), "a Phase Gate")
	case loop.EvidenceAwaited:
		return "a check"
	case loop.AgentBlocked:
		return cmp.Or(atWork(pr, d), "an answer")
	default:
		return "a maintainer"
	}
}

// atWork names the agent that was last started on the head, unless it has posted since.
func atWork(pr *pull.Snapshot, d loop.Decision) string {
	var spoke []string
	for _, entry := range slices.Backward(d.Record.Log) {
		if run := entry.Run; run != nil && run.Counts() && entry.Commit == pr.Head && !slices.Contains(spoke, run.Agent) {
			return run.Agent
		}
		spoke = append(spoke, entry.Agent)
	}
	return ""
}

func authorOf(d loop.Decision, source pull.Source, fallback pull.Login) pull.Login {
	for _, entry := range d.Record.Log {
		if entry.Source == source && entry.By != "" {
			return entry.By
		}
	}
	return fallback
}

func stoppedAt(d loop.Decision) time.Time {
	for _, entry := range slices.Backward(d.Record.Log) {
		if entry.Escalation != nil || entry.Rebuilt != nil {
			return entry.At
		}
	}
	return time.Time{}
}

// allowed is the limit of the task that has failed most.
func allowed(d loop.Decision) int {
	for _, task := range d.Tasks {
		if task.Failed == d.Attempt {
			return task.Limit
		}
	}
	return d.Config.MaxAttempts
}

// attempts counts the failed attempts, and one more where the latest PASS or FAIL is a PASS. It also says
// when the first of those verdicts came.
func attempts(d loop.Decision) (count int, first time.Time) {
	var last *record.Entry
	for _, task := range d.Tasks {
		for _, entry := range task.Verdicts {
			if result := entry.Verdict.Result; result != verdicts.Pass && result != verdicts.Fail {
				continue
			}
			if first.IsZero() || entry.At.Before(first) {
				first = entry.At
			}
			if last == nil || !entry.At.Before(last.At) {
				last = entry
			}
		}
	}
	if last != nil && last.Verdict.Result == verdicts.Pass {
		return d.Attempt + 1, first
	}
	return d.Attempt, first
}

func account(login pull.Login) string { return cmp.Or(Line(string(login)), "a deleted account") }
