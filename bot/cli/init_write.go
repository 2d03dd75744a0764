package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/workflow"
)

// changedFiles returns the files that are missing under root, or differ. The latter are an error without force.
func changedFiles(root string, files []workflow.File, force bool) ([]workflow.File, error) {
	var changed []workflow.File
	var conflicts []string
	for _, file := range files {
		existing, err := os.ReadFile(filepath.Join(root, file.Path))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			changed = append(changed, file)
		case err != nil:
			return nil, err
		case string(existing) != file.Text && strings.ReplaceAll(string(existing), "\r\n", "\n") != file.Text:
			changed = append(changed, file)
			conflicts = append(conflicts, file.Path)
		}
	}
	if len(conflicts) > 0 && !force {
		return nil, fmt.Errorf("nothing was written, since that would overwrite %s; pass --force to allow it", strings.Join(conflicts, " and "))
	}
	return changed, nil
}

// writeAll stages every file beside its place before it moves any, so that a failure leaves no half set-up.
func writeAll(root string, files []workflow.File) error {
	const staged = ".qaloop-init"
	for _, file := range files {
		path := filepath.Join(root, file.Path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
		defer os.Remove(path + staged)
		if err := os.WriteFile(path+staged, []byte(file.Text), 0o666); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	for _, file := range files {
		path := filepath.Join(root, file.Path)
		if err := os.Rename(path+staged, path); err != nil {
			return err
		}
	}
	return nil
}
