package flink

import (
	"context"
	_ "embed" // for the POM
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"aurora-sql/bench/internal/process"
)

const version = "2.2.0"

//go:embed pom.xml
var kafkaPOM []byte

// Installation is Flink's jars.
type Installation struct{ libs []string }

// Find looks in a directory that holds Flink's distribution or conda-forge's package. Without one it
// looks in the user's cache, and has micromamba install the package there the first time.
func Find(ctx context.Context, dir string) (Installation, error) {
	if _, err := exec.LookPath("java"); err != nil {
		return Installation{}, fmt.Errorf("running Flink takes a JDK, 17 or later: %w", err)
	}
	if dir != "" {
		return findIn(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Installation{}, err
	}
	dir = filepath.Join(cache, "aurora-sql", "flink-"+version)
	if found, err := findIn(dir); err == nil {
		return found, nil
	}
	log.Printf("installing Flink %s in %s", version, dir)
	install := exec.CommandContext(ctx, "micromamba", "create", "--quiet", "--yes", "--prefix", dir,
		"--channel", "conda-forge", "--no-deps", "apache-flink-libraries="+version)
	if _, err := process.Output(install); err != nil {
		return Installation{}, fmt.Errorf("cannot install Flink, so name an installation with -flink: %w", err)
	}
	return findIn(dir)
}

// WithKafka adds Flink's connector for Kafka, which Maven fetches into a new directory.
func (i Installation) WithKafka(ctx context.Context, dir string) (Installation, error) {
	return Installation{slices.Concat(i.libs, []string{dir})}, process.FetchJars(ctx, kafkaPOM, dir)
}

func findIn(dir string) (Installation, error) {
	for _, lib := range []string{filepath.Join(dir, "lib"), filepath.Join(dir, "pyflink", "lib")} {
		if jars, _ := filepath.Glob(filepath.Join(lib, "flink-dist*.jar")); len(jars) > 0 {
			return Installation{[]string{lib}}, nil
		}
	}
	return Installation{}, fmt.Errorf("%s has no flink-dist jar in lib or pyflink/lib", dir)
}
