from swaylab.cli import main

main()
