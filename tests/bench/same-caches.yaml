# Every default, but for the 31,250 blocks that the peer's workers have.
apiVersion: cpol/v3
kind: Replay
fleet: {cacheTokens: 500000}
