package queue

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/qaloop/qaloop/bot/internal/server/store"
)

const (
	watchInterval = 500 * time.Millisecond
	wakeAtOnce    = 200
)

// A sleeper is a task that is due and has no job.
type sleeper struct {
	name string
	line
}

// wake gives each task a job. Call ring after the commit.
func (q *Queue) wake(ctx context.Context, tx *sql.Tx, tasks []sleeper) error {
	if len(tasks) == 0 {
		return nil
	}
	jobs := make([]river.InsertManyParams, len(tasks))
	lengths := map[line]int{}
	for i, task := range tasks {
		waiting, counted := lengths[task.line]
		if !counted {
			var err error
			if waiting, err = task.length(ctx, tx); err != nil {
				return err
			}
		}
		lengths[task.line] = waiting + 1
		jobs[i] = river.InsertManyParams{Args: wakeUp{task.name}, InsertOpts: &river.InsertOpts{Queue: task.queue(), Priority: priorityBehind(waiting)}}
	}
	inserted, err := q.river.InsertManyTx(ctx, tx, jobs)
	if err != nil {
		return err
	}
	for i, task := range tasks {
		if _, err := tx.ExecContext(ctx, `UPDATE tasks SET job = $2 WHERE name = $1`, task.name, inserted[i].Job.ID); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) ring(woken []sleeper) {
	for _, queue := range []string{urgentQueue, otherQueue} {
		if slices.ContainsFunc(woken, func(s sleeper) bool { return s.queue() == queue }) {
			q.bell.ring(queue)
		}
	}
}

// watch wakes the tasks whose time has come, whose worker died, or whose job was lost. Every replica does
// so: River leaves such things to a leader, and replaces a dead one too slowly.
func (q *Queue) watch(ctx context.Context) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := q.wakeDue(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			q.options.Log.ErrorContext(ctx, "cannot look for due work; trying again", "error", err)
		}
		failing = err != nil
	}
}

func (q *Queue) wakeDue(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	due, err := store.All(ctx, q.db, func(s *sleeper) []any { return []any{&s.name, &s.installation, &s.urgent} },
		`SELECT name, installation, urgent FROM tasks WHERE due_at <= now_ms() AND lease_until < now_ms()
		AND NOT EXISTS (SELECT 1 FROM river_job WHERE id = tasks.job AND state = 'available')
		ORDER BY urgent DESC, due_at LIMIT $1`, wakeAtOnce)
	if err != nil || len(due) == 0 {
		return err
	}
	slices.SortFunc(due, func(a, b sleeper) int { return strings.Compare(a.name, b.name) })
	if err := q.db.Transact(ctx, func(tx *sql.Tx) error { return q.wake(ctx, tx, due) }); err != nil {
		return err
	}
	q.ring(due)
	return nil
}
