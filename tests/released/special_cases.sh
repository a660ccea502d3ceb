#!/bin/sh
# Has a release store the results that are hardest to verify later. It runs in the unpacked `files.tar.xz`, with that
# release's `mtp` on the path, and writes `special/`. A release that lacks a command leaves out those results.
set -u
mkdir -p special/in && cd special
awk 'BEGIN { for (n = 0; n < 120; n++) for (i = 0; i < 2; i++) {
    line = "m" n " 1 Ann 0 9"
    for (w = 0; w <= n % 7; w++) line = line " word"
    for (w = 0; w <= n % 3; w++) line = line (i ? " and" : " end")
    print line > (i ? "in/heard.stm" : "in/said.stm") } }'
mtp score in/said.stm in/heard.stm --metric wer -o many.json

echo meeting,system,reference,hypothesis,noise > in/copies.csv
for n in 1 2 3 4; do for meeting in launch review; do for system in acme other; do
    echo "$meeting$n,$system,../../set/reference/$meeting.vtt,../../set/$system/$meeting.vtt,n$n" >> in/copies.csv
done; done; done
mtp score --pairs in/copies.csv --metric wer --metric der -o copies.json
mtp score --pairs in/copies.csv --metric wer --metric der --baseline copies.json -o baseline.json
grep -v review4 in/copies.csv > in/fewer.csv
mtp score --pairs in/fewer.csv --metric wer --baseline copies.json --shared-meetings --max wer@n1=0.01 -o shared.json

printf 'call 1 Ann 0 9 we ship on friday\n' > in/call.stm
printf 'call 1 %s\n' '0.1 0.3 we' '0.5 0.3 ship' '5.0 0.2 on' '8.0 0.5 monday' > in/call.ctm
mtp score in/call.stm in/call.ctm -o word_times.json
mtp score "$PWD/../meeting/ref.stm" "$PWD/../meeting/zoom.vtt" "$PWD/../meeting/otter.txt" --max der=0.9 -o absolute.json
mtp score ../meeting/ref.stm ../meeting/zoom.vtt --explain --min wer=0.01 -o wrong_way.json

printf 'call 1 Ann 0 9 the caf\351 opens on friday\n' > in/western.stm
mtp score in/call.stm in/western.stm -o western.json
mtp init western --from western.json && mtp report western/manifest.json -o western_report --sign ../key.pem

head -n 12 ../meeting/zoom.vtt > in/partial.vtt
mtp score ../meeting/ref.stm in/partial.vtt -o partial.json

for _ in first again; do mtp run ../out/suite --system 'acme=sh ../acme.sh {audio}' -o resumed; done
mtp init proof --from resumed ../out/webrtc/result.json ../out/paired/printed.json
mtp report proof/manifest.json -o resumed_report --sign ../key.pem --min-score 0.5 --max wer@telephone=0.1
mtp report ../bundle/manifest.json -o real_report --sign ../key.pem --min-score 0.9 --max wer=0.5 --max cpu_percent=1
