package forge

import (
	"context"

	"github.com/qaloop/qaloop/bot/internal/pull"
)

// Config returns the configuration that applies in a repository: its own, or else its organisation's. The
// error wraps [ErrNotFound] where the App is not installed.
func (a *App) Config(ctx context.Context, repo pull.Repo) (pull.File, error) {
	installation, _, err := a.self.rest.Apps.FindRepositoryInstallation(ctx, repo.Owner, repo.Name)
	if err != nil {
		return pull.File{}, appFailed(err, "find the App's installation on "+repo.String())
	}
	client, err := a.Client(installation.GetID())
	if err != nil {
		return pull.File{}, err
	}
	if file, err := client.configAt(ctx, repo, "HEAD"); file.Exists || err != nil {
		return file, err
	}
	return client.OrgConfig(ctx, repo.Owner)
}
