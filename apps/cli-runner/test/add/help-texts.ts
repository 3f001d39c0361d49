// Invented programs, each in the layout of one library.

export const GNU = `Usage: stitch [OPTION]... PATTERN [FILE]...
Join the lines of each FILE that match PATTERN.

  -a, --all                  join blank lines too
  -o, --output=FILE          write to FILE
  -w, --width=COLS           fold at COLS; this is the opposite of
                               --all in most ways
      --colour[=WHEN]        mark the seams; WHEN is 'always', 'never', or 'auto'
      --block-size=SIZE      read SIZE at once (default 512)
  -z                         end lines with NUL
      --[no-]trim            drop spaces at the ends
      --help                 show this text

--all is implied when PATTERN is empty.
`;

export const CLAP = `Bake a site

Usage: kiln [OPTIONS] --theme <THEME> <SOURCE> [-- <ARGS>...]

Arguments:
  <SOURCE>
          Where the pages are. Compare
          --theme for the rest

Options:
  -t, --theme <THEME>
          The look

          Possible values:
          - plain: No colour
          - bold:  Much colour

  -v, --verbose...
          Say more

  -j, --jobs <N>
          Pages at once

      --tag <TAG>
          Only pages with this tag. Can be given multiple times

      --level <LEVEL>  How hard to pack [default: low] [possible values: low,
                       high]
  -h, --help
          Print help (see a summary with '-h')
`;

export const COBRA = `Tend a flock

Usage:
  flock [command]

Available Commands:
  completion Write a completion script
  count      Count the sheep
  help       Help about any command

Field Work:
  remove     Send one away

Flags:
  -h, --help   help for flock

Use "flock [command] --help" for more information about a command.
`;

export const cobraLeaf = (word: string) => `Usage:
  flock ${word} NAME [flags]

Flags:
  -h, --help                  help for ${word}
      --limit int             Stop here
      --share float64         Part of the flock
      --label stringArray     Only these
      --ages ints             Only this old
      --wait duration         Give up after this (default 5s)
      --lambs                 With the lambs (default true)
      --dry string[="yes"]    Pretend
      --config string         config file (default "flock.yml")
      --only-${word}

Global Flags:
      --farm string   Which farm
`;

export const ARGPARSE = `usage: sieve [-h] [--mode {fine,coarse}] --rate RATE [--skip SKIP [SKIP ...]]
             [--box W H] [--wet | --no-wet]
             {sand,flour} files [files ...]

Sift things.

positional arguments:
  {sand,flour}          what to sift
  files                 the heaps

options:
  -h, --help            show this help message and exit
  --mode {fine,coarse}  the mesh
  --rate RATE, -r RATE  shakes a second (default: 1.5)
  --skip SKIP [SKIP ...]
                        grains to let through
  --box W H             the frame
  --wet, --no-wet       add water
`;

export const ARGPARSE_PARENT = `usage: mill [-h] {grind,g,rest} ...

positional arguments:
  {grind,g,rest}
    grind (g)     make flour

options:
  -h, --help      show this help message and exit
`;

export const COMMANDER = `Usage: parcel send|s [options] <address> [items...]

Send a parcel

Arguments:
  address                who gets it

Options:
  -s, --speed <speed>    how fast (choices: "slow", "fast", default: "slow")
  --gift [note]          wrap it
  --no-receipt           skip the receipt
  --stamps <stamps...>   stick these on
  --label-dir <dir>      where labels go
  -h, --help             display help for command
`;

export const HANDWRITTEN = `Usage: pump COMMAND

Commands:
  start    Start the pump
  drain    Empty the tank
`;

export const ALL = [GNU, CLAP, COBRA, cobraLeaf('count'), ARGPARSE, ARGPARSE_PARENT, COMMANDER, HANDWRITTEN];
