// Command qaloop enforces the QA loop of AI agents on pull requests.
package main

import (
	"context"
	"os"

	"github.com/qaloop/qaloop/bot/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr))
}
