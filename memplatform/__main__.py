from memplatform.cli import main

main()
