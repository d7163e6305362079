// Command plan feeds a workload file to the planner, and prints the shards as a JSON list of lists of legs.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/workload"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	var options matrix.Options
	flag.Func("shards", "most shards to use, or auto", func(value string) error {
		if value == "auto" {
			return nil
		}
		_, err := fmt.Sscan(value, &options.Shards)
		return err
	})
	flag.Parse()
	if flag.NArg() != 1 {
		return fmt.Errorf("usage: plan [--shards N] WORKLOAD.json")
	}
	file, err := workload.Read(flag.Arg(0))
	if err != nil {
		return err
	}
	plan, err := matrix.Split(file.Workload(), options)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(workload.Legs(plan))
}
