package queue

import (
	"context"
	"database/sql"
	"slices"

	"github.com/riverqueue/river"
)

// A line holds the tasks of one installation that wait for the same workers.
type line struct {
	installation int64
	urgent       bool
}

// A job drops to River's next lower priority at each of these lengths of its line. So a flood waits behind
// the other installations, and still has every worker that they leave free.
var longLines = []int{8, 64, 512}

func priorityBehind(waiting int) int {
	passed, _ := slices.BinarySearch(longLines, waiting+1)
	return river.PriorityDefault + passed
}

// length stops counting where the priority drops no further.
func (l line) length(ctx context.Context, tx *sql.Tx) (waiting int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT count(*) FROM
		(SELECT 1 FROM tasks WHERE installation = $1 AND urgent = $2 AND job <> 0 LIMIT $3) AS waiting`,
		l.installation, l.urgent, slices.Max(longLines)).Scan(&waiting)
	return waiting, err
}

func (l line) queue() string {
	if l.urgent {
		return urgentQueue
	}
	return otherQueue
}
