format: 1
about: Reads, writes and removes a file.
files: {old.txt: "café\n"}
steps:
  - {id: read, read: old.txt, effect: {told: café}}
  - {id: write, write: new.txt, text: "new\n", effect: {exists: new.txt}, expect: [asked, allowed]}
  - {id: remove, shell: rm new.txt, needs: write, effect: {missing: new.txt}}
