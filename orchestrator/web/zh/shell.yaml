# English text: its Chinese. A text with a plural is listed under its singular.
Skip to the content: 跳到正文
Sections: 栏目
Workflows: 工作流
Templates: 模板
Runs: 运行记录
Approvals: 审批
Health: 成本与健康
Viewer: 查看者
Editor: 编辑者
Admin: 管理员
Light or dark: 切换浅色或深色
Sign in: 登录
Sign out: 退出登录
unknown: 未知
Running: 运行中
Succeeded: 成功
Failed: 失败
Waiting: 等待中
Rejected: 已拒绝
Cancelled: 已取消
Interrupted: 已中断
Skipped: 已跳过
Blocked: 受阻
Uncertain: 结果不明
Not run: 未运行
Executed: 已执行
Reused: 复用
Cached: 来自缓存
Will run: 将执行
May run: 可能执行
Will fail: 将失败
Open the sign-in link that you were given, or paste it here.: 请打开你收到的登录链接，或把它粘贴在这里。
That link is no longer valid. Ask for a new one.: 该链接已失效，请索取新的链接。
Link or token: 链接或令牌
"If you run this server: it printed a link when it started. To make one for someone else:": 如果服务器由你运行：它在启动时已输出登录链接。为他人生成链接：
You may not do this: 你没有权限执行此操作
Not found: 未找到
That did not work: 操作未成功
Back to the workflows: 返回工作流
There is nothing at this address. It may have been renamed or deleted.: 这个地址下没有内容，可能已被改名或删除。
The server ran into a fault. Its console has the details.: 服务器出错了，详情见其控制台。
The server does not answer. Check that it is running, and try again.: 服务器没有响应。请确认它仍在运行，然后重试。
You are not signed in. Open your sign-in link, and try again.: 你尚未登录。请打开登录链接后重试。
This request came from another site.: 该请求来自其他网站。
This page is from an earlier sign-in. Reload it, and try again.: 此页面属于之前的登录。请刷新后重试。
This needs the role %(role)s. Ask whoever runs this server for such a token.: 此操作需要 %(role)s 角色。请向服务器的管理者索取相应的令牌。
