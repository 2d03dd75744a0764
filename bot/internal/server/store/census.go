package store

import (
	"context"
	"time"

	"github.com/qaloop/qaloop/bot/internal/pull"
)

// A Census counts pull requests by standing.
type Census [Closed + 1]int

// Open counts those that are not closed.
func (c Census) Open() (open int) {
	for _, count := range c[:Closed] {
		open += count
	}
	return open
}

// Census counts the pull requests that a filter chooses.
func (db *DB) Census(ctx context.Context, filter Filter) (census Census, err error) {
	conditions, args := filter.and(int(Closed))
	rows, err := All(ctx, db, func(row *[2]int) []any { return []any{&row[0], &row[1]} },
		`SELECT standing, count(*) FROM views WHERE standing <= $1`+conditions+` GROUP BY standing`, args...)
	for _, row := range rows {
		census[row[0]] = row[1]
	}
	return census, err
}

// Censuses counts each repository's pull requests.
func (db *DB) Censuses(ctx context.Context) (map[pull.Repo]Census, error) {
	type row struct {
		repo            pull.Repo
		standing, count int
	}
	rows, err := All(ctx, db, func(r *row) []any { return []any{&r.repo.Owner, &r.repo.Name, &r.standing, &r.count} },
		`SELECT owner, repo, standing, count(*) FROM views WHERE standing <= $1 GROUP BY standing, owner, repo`, int(Closed))
	censuses := map[pull.Repo]Census{}
	for _, r := range rows {
		census := censuses[r.repo]
		census[r.standing] = r.count
		censuses[r.repo] = census
	}
	return censuses, err
}

// A Tally sums up the pull requests that were first judged in one period.
type Tally struct {
	Judged int
	// FirstPass counts those that never failed.
	FirstPass int
	Attempts  int
}

// Tallies returns a tally for each of several periods in a row. The zero repo is all of them.
func (db *DB) Tallies(ctx context.Context, repo pull.Repo, from time.Time, period time.Duration, periods int) ([]Tally, error) {
	type row struct {
		index int
		Tally
	}
	conditions, args := Filter{Repo: repo}.and(from.UnixMilli(), from.Add(period*time.Duration(periods)).UnixMilli(), period.Milliseconds())
	rows, err := All(ctx, db, func(r *row) []any { return []any{&r.index, &r.Judged, &r.FirstPass, &r.Attempts} },
		`SELECT (judged_at - $1) / $3, count(*), sum(CASE WHEN failed = 0 THEN 1 ELSE 0 END), sum(attempts)
		FROM views WHERE judged_at >= $1 AND judged_at < $2`+conditions+` GROUP BY 1`, args...)
	tallies := make([]Tally, periods)
	for _, r := range rows {
		tallies[r.index] = r.Tally
	}
	return tallies, err
}

// ViewedRepos lists the repositories that have a view, by name.
func (db *DB) ViewedRepos(ctx context.Context) ([]pull.Repo, error) {
	return All(ctx, db, func(r *pull.Repo) []any { return []any{&r.Owner, &r.Name} },
		`SELECT DISTINCT owner, repo FROM views ORDER BY owner, repo`)
}
