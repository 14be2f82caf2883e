// Package drills puts package resource through outages of a real server: a
// redis-server that the tests start on loopback, with toxiproxy in between.
//
//	go test -v ./bench/drills
package drills
