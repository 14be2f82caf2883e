package main

import "github.com/repool/repool/tools/internal/vet"

func init() { jobs = append(jobs, vet.Command) }
