package work

import (
	"context"

	"github.com/qaloop/qaloop/bot/internal/event"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/reconcile"
)

// citers returns a wake for each pull request whose evidence cites the check.
func (w *Worker) citers(ctx context.Context, repo pull.Repo, check event.Check) ([]pull.Wake, error) {
	numbers, err := w.DB.Citers(ctx, repo, check.Commit, check.Name)
	wakes := make([]pull.Wake, len(numbers))
	for i, number := range numbers {
		wakes[i] = pull.Wake{Ref: pull.Ref{Repo: repo, Number: number}, Head: check.Commit}
	}
	return wakes, err
}

// watchCited remembers which checks are to wake the pull request. One that is new may have ended since the
// read, when its event woke nobody, so the pull request is evaluated once more.
func (r *run) watchCited(ctx context.Context, result reconcile.Result) error {
	names := result.Decision.Cited
	if result.PR.Closed {
		names = nil
	}
	added, err := r.DB.SetCited(ctx, result.Ref, result.Head, names)
	if err != nil || !added {
		return err
	}
	again := evaluation(r.task.Installation, note{Wake: pull.Wake{Ref: result.Ref, Head: result.Head}})
	again.Urgent = r.task.Urgent
	return r.Queue.Add(ctx, again)
}
