apiVersion: cpol/v2
kind: Replay
