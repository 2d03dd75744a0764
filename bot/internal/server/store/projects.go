package store

import (
	"context"
	"database/sql"
)

// forgetProjects deletes the wiring, runs and spend of an owner's projects. A budget is for life, so what the
// server's own agents spent there stays, as one sum for each under no project.
func forgetProjects(ctx context.Context, tx *sql.Tx, owner string) error {
	const owned = `substr(project, 1, length(CAST($1 AS TEXT))) = $1`
	return execAll(ctx, tx, []string{
		`INSERT INTO spend (agent, scope, project, number, micro_usd)
			SELECT agent, '', '', 0, sum(micro_usd) FROM spend WHERE scope = '' AND ` + owned + ` GROUP BY agent
			ON CONFLICT (agent, scope, project, number) DO UPDATE SET micro_usd = spend.micro_usd + excluded.micro_usd`,
		`DELETE FROM spend WHERE ` + owned,
		`DELETE FROM runs WHERE ` + owned,
		`DELETE FROM wiring WHERE ` + owned,
	}, owner+"/")
}
