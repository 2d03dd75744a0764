// Command qaloop-action runs qaloop as a step of a GitHub Actions workflow.
package main

import (
	"context"
	"os"

	"github.com/qaloop/qaloop/bot/action"
)

func main() {
	os.Exit(action.Main(context.Background(), os.Getenv, os.Stdout, os.Stderr))
}
