apiVersion: cpol/v2
kind: Replay
server: {blockSize: 512}
fleet: {replicas: 2, mode: EventsOnly, cacheTokens: 30000}
